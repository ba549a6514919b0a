// Verifiers of the ops in MoveOps.td.

#include "Mask/IR/MaskOps.h"

#include "Verification.h"

using namespace mlir;
using namespace mlir::mask;

SmallVector<int64_t> SliceOp::getSpannedDims() {
  if (std::optional<ArrayRef<int64_t>> dims = getDims())
    return llvm::to_vector(*dims);
  int64_t rank = getSource().getType().getRank();
  return llvm::to_vector(llvm::seq(rank - getType().getRank(), rank));
}

SmallVector<int64_t> SliceOp::getSteps() {
  if (std::optional<ArrayRef<int64_t>> strides = getStrides())
    return llvm::to_vector(*strides);
  return SmallVector<int64_t>(getType().getRank(), 1);
}

LogicalResult SliceOp::verify() {
  TileType source = getSource().getType();
  if (getType().getElementType() != source.getElementType() ||
      getType().getRank() > source.getRank())
    return emitOpError("expects the elements and at most the rank of ")
           << source << ", but got " << getType();
  SmallVector<int64_t> dims = getSpannedDims();
  SmallVector<int64_t> steps = getSteps();
  if (failed(verifyOnePerDim(*this, "offset", getOffsets().size(), source)) ||
      failed(verifyOnePerDim(*this, "stride", steps.size(), getType())) ||
      failed(verifyOnePerDim(*this, "entry of dims", dims.size(), getType())) ||
      failed(verifyDimList(*this, "dims", dims, source.getRank())))
    return failure();
  if (llvm::any_of(steps, [](int64_t n) { return n < 0 || n > kMaxElements; }))
    return emitOpError("expects strides from 0 to ")
           << kMaxElements << ", but got [" << steps << "]";
  SmallVector<int64_t> reach(source.getRank());
  for (auto [dim, step, size] : llvm::zip(dims, steps, getType().getShape()))
    reach[dim] = step * (size - 1);
  for (auto [dim, offset, size] :
       llvm::enumerate(getOffsets(), source.getShape()))
    if (offset < 0 || offset >= size - reach[dim])
      return emitOpError("expects a part of ")
             << source << ", but along dimension " << dim << " it takes "
             << reach[dim] + 1 << " positions from " << offset << " on";
  return success();
}

LogicalResult ConcatOp::verify() {
  int64_t dim = getDimensionAttr().getInt();
  if (failed(verifyDim(*this, dim, getType())))
    return failure();
  int64_t total = 0;
  for (Type type : getInputs().getTypes()) {
    auto input = cast<TileType>(type);
    SmallVector<int64_t> shape(getType().getShape());
    if (input.getRank() == getType().getRank())
      shape[dim] = input.getShape()[dim];
    if (input.getShape() != ArrayRef(shape) ||
        input.getElementType() != getType().getElementType())
      return emitOpError("expects inputs that differ from ")
             << getType() << " only along dimension " << dim << ", but got "
             << input;
    total += shape[dim];
  }
  if (total != getType().getShape()[dim])
    return emitOpError("expects the result to have the inputs' capacity of ")
           << total << " along dimension " << dim << ", but got " << getType();
  if (getInterleaved() && !llvm::all_equal(getInputs().getTypes()))
    return emitOpError("expects interleaved inputs to have one type");
  return success();
}

LogicalResult FlipOp::verify() {
  return verifyDim(*this, getDimensionAttr().getInt(), getType());
}
