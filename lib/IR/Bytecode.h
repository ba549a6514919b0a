// The dialect's version in bytecode.

#ifndef MASK_LIB_IR_BYTECODE_H
#define MASK_LIB_IR_BYTECODE_H

#include "mlir/Bytecode/BytecodeImplementation.h"

namespace mlir::mask {

struct Bytecode : BytecodeDialectInterface {
  explicit Bytecode(Dialect *dialect) : BytecodeDialectInterface(dialect) {}

  void writeVersion(DialectBytecodeWriter &writer) const final;
  std::unique_ptr<DialectVersion>
  readVersion(DialectBytecodeReader &reader) const final;
};

} // namespace mlir::mask

#endif // MASK_LIB_IR_BYTECODE_H
