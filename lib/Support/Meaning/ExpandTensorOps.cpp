// Expects any IR with signless integers. Leaves no `tensor.gather`, `scatter`
// or `bitcast` of ranked tensors, for which upstream has no lowering.

#include "Mask/Transforms/Passes.h"
#include "Support/TensorOps.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace mlir::mask {
#define GEN_PASS_DEF_EXPANDTENSOROPSPASS
#include "Mask/Transforms/Passes.h.inc"
} // namespace mlir::mask

using namespace mlir;
using namespace mlir::mask;

namespace {
/// A gather and a scatter both pair the slices of a `whole` tensor with a list
/// of them. The list's leading dimensions are those of `indices`, and then come
/// those of a slice.
struct Slices {
  Slices(ImplicitLocOpBuilder &b, Value whole, Value indices,
         ArrayRef<int64_t> picked, RankedTensorType list)
      : b(b), indices(indices), picked(picked),
        counts(tensor::getMixedSizes(b, b.getLoc(), indices)),
        sizes(tensor::getMixedSizes(b, b.getLoc(), whole)) {
    counts.pop_back();
    for (int64_t dim : picked)
      sizes[dim] = b.getIndexAttr(1);
    bool keepsPicked =
        static_cast<size_t>(list.getRank()) == counts.size() + sizes.size();
    listSizes = counts;
    for (auto [dim, size] : llvm::enumerate(sizes))
      if (keepsPicked || !llvm::is_contained(picked, dim)) {
        listed.push_back(dim);
        listSizes.push_back(size);
      }
  }

  /// Where the element `place` of the list lies in the whole.
  SmallVector<Value> locate(ValueRange place) const {
    SmallVector<Value> found(sizes.size());
    for (auto [dim, at] :
         llvm::zip_equal(listed, place.drop_front(counts.size())))
      found[dim] = at;
    SmallVector<Value> entry(place.take_front(counts.size()));
    entry.emplace_back();
    for (auto [k, dim] : llvm::enumerate(picked)) {
      entry.back() = arith::ConstantIndexOp::create(b, k);
      found[dim] = getValueOrCreateCastToIndexLike(
          b, b.getLoc(), b.getIndexType(),
          tensor::ExtractOp::create(b, indices, entry));
    }
    return found;
  }

  ImplicitLocOpBuilder &b;
  Value indices;
  ArrayRef<int64_t> picked;
  /// The sizes of the leading dimensions, of a slice, and of the list.
  SmallVector<OpFoldResult> counts, sizes, listSizes;
  /// The dimensions of the whole that the list has too.
  SmallVector<size_t> listed;
};
} // namespace

static Value expandGather(ImplicitLocOpBuilder &b, tensor::GatherOp op) {
  RankedTensorType type = op.getType();
  Slices slices(b, op.getSource(), op.getIndices(), op.getGatherDims(), type);
  SmallVector<Value> dynamicSizes;
  for (auto [dim, size] : llvm::enumerate(slices.listSizes))
    if (type.isDynamicDim(dim))
      dynamicSizes.push_back(
          getValueOrCreateConstantIndexOp(b, b.getLoc(), size));
  return tensor::GenerateOp::create(
      b, type, dynamicSizes, [&](OpBuilder &, Location, ValueRange place) {
        Value element =
            tensor::ExtractOp::create(b, op.getSource(), slices.locate(place));
        tensor::YieldOp::create(b, element);
      });
}

static Value expandScatter(ImplicitLocOpBuilder &b, tensor::ScatterOp op) {
  Slices slices(b, op.getDest(), op.getIndices(), op.getScatterDims(),
                op.getSourceType());
  SmallVector<int64_t> shape;
  for (auto [dim, size] : llvm::enumerate(op.getDestType().getShape()))
    if (!llvm::is_contained(slices.picked, dim))
      shape.push_back(size);
  Value zero = arith::ConstantIndexOp::create(b, 0);
  auto moveSlice = [&](ValueRange entry, Value whole) -> Value {
    SmallVector<Value> place(entry);
    place.resize(slices.listSizes.size(), zero);
    if (shape.empty()) {
      Value element = tensor::ExtractOp::create(b, op.getSource(), place);
      return tensor::InsertOp::create(b, element, whole, slices.locate(place));
    }
    OpFoldResult one = b.getIndexAttr(1);
    SmallVector<OpFoldResult> sizes = slices.listSizes;
    std::fill_n(sizes.begin(), entry.size(), one);
    Value slice = tensor::ExtractSliceOp::create(
        b, op.getDestType().clone(shape), op.getSource(),
        getAsOpFoldResult(place), sizes, SmallVector(sizes.size(), one));
    return tensor::InsertSliceOp::create(
        b, slice, whole, getAsOpFoldResult(slices.locate(place)), slices.sizes,
        SmallVector(slices.sizes.size(), one));
  };
  size_t depth = slices.counts.size();
  SmallVector<Value> ends =
      getValueOrCreateConstantIndexOp(b, b.getLoc(), slices.counts);
  Value step = arith::ConstantIndexOp::create(b, 1);
  return scf::buildLoopNest(
             b, b.getLoc(), SmallVector(depth, zero), ends,
             SmallVector(depth, step), op.getDest(),
             [&](OpBuilder &, Location, ValueRange entry, ValueRange whole) {
               return scf::ValueVector{moveSlice(entry, whole[0])};
             })
      .results[0];
}

static Value expandBitcast(ImplicitLocOpBuilder &b, tensor::BitcastOp op) {
  TensorType from = op.getSource().getType();
  Value bits = b.createOrFold<arith::BitcastOp>(
      from.clone(op.getType().getElementType()), op.getSource());
  return b.createOrFold<tensor::CastOp>(op.getType(), bits);
}

template <typename OpT>
static void expandAll(Operation *root,
                      Value (*expand)(ImplicitLocOpBuilder &, OpT)) {
  for (OpT op : collectOps<OpT>(root)) {
    ImplicitLocOpBuilder b(op.getLoc(), op);
    IRRewriter(op).replaceOp(op, expand(b, op));
  }
}

namespace {
struct ExpandTensorOps : mask::impl::ExpandTensorOpsPassBase<ExpandTensorOps> {
  void runOnOperation() override {
    expandAll(getOperation(), expandGather);
    expandAll(getOperation(), expandScatter);
    expandAll(getOperation(), expandBitcast);
  }
};
} // namespace
