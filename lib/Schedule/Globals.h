// The constant globals of a module, for the passes that lay them out anew.

#ifndef MASK_LIB_SCHEDULE_GLOBALS_H
#define MASK_LIB_SCHEDULE_GLOBALS_H

#include "Support/Constants.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/BuiltinOps.h"

namespace mlir::mask {

class ConstantGlobals {
public:
  explicit ConstantGlobals(ModuleOp module) : module(module), symbols(module) {}

  /// The constant global that `memory` is a view of, or null.
  memref::GlobalOp find(Value memory) const;
  /// The elements of `memory`, if it is such a view.
  std::optional<ConstantView> view(Value memory) const;
  /// A memref of `type` that holds `bytes`, in a global that is named after
  /// that of `original`.
  Value create(ImplicitLocOpBuilder &b, Value original, StringRef suffix,
               MemRefType type, ArrayRef<char> bytes);
  /// Erases the private originals that nothing reads any more.
  void eraseUnused();

private:
  ModuleOp module;
  SymbolTable symbols;
  DenseMap<Attribute, memref::GlobalOp> made;
  SetVector<Operation *> originals;
};

/// Erases the ops that only lead up to `memory`, a view of a global.
void eraseViews(Value memory);

} // namespace mlir::mask

#endif // MASK_LIB_SCHEDULE_GLOBALS_H
