// What a caller must know of a function's type, in a form that needs no MLIR
// context and can be stored.

#ifndef MASK_LIB_CAPI_SIGNATURE_H
#define MASK_LIB_CAPI_SIGNATURE_H

#include "Mask/CAPI/Executable.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "llvm/Support/JSON.h"

namespace mlir::mask::capi {

struct Parameter {
  MlirMaskKind kind = MlirMaskScalar;
  std::string element;
  int64_t elementBytes = 0;
  /// Each may be `ShapedType::kDynamic`. The strides count elements.
  std::vector<int64_t> sizes, strides;
  int64_t offset = 0;
  /// Whether it has no layout, and so is contiguous whatever its sizes.
  bool isDense = true;
  /// Whether the function may write this memref argument.
  bool isWritten = false;

  /// How many 64-bit words its scalar or its descriptor takes.
  size_t getNumWords() const;
};

struct Signature {
  std::string name, type;
  std::vector<Parameter> arguments, results;
};

/// Fails, with an error, on a type that an `MlirMaskArray` cannot hold.
FailureOr<Signature> getSignature(func::FuncOp function);

llvm::json::Value toJSON(const Signature &signature);
bool fromJSON(const llvm::json::Value &value, Signature &signature,
              llvm::json::Path path);

} // namespace mlir::mask::capi

#endif // MASK_LIB_CAPI_SIGNATURE_H
