// Expects any loads and stores. Leaves those on memrefs and tensors
// `in_bounds`, so that later passes see every limit of a tile as a value.
//
// The end of the memory cuts the valid shape, so it goes into the sizes. An
// element before the start is valid but absent, which is what an extra mask
// says.

#include "Analysis/Domain.h"
#include "Mask/Analysis/IndexRange.h"
#include "Mask/IR/MaskOps.h"
#include "Mask/Transforms/Edge.h"
#include "Mask/Transforms/Passes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace mlir::mask {
#define GEN_PASS_DEF_RESOLVEBOUNDSPASS
#include "Mask/Transforms/Passes.h.inc"
} // namespace mlir::mask

using namespace mlir;
using namespace mlir::mask;
using arith::CmpIPredicate;

/// Adds `condition`, a scalar or a tile that spans `dims`, to the extra mask.
static void addToMask(ImplicitLocOpBuilder &b, AccessOpInterface access,
                      Value condition, ArrayRef<int64_t> dims = {}) {
  auto masked = cast<MaskableOpInterface>(access.getOperation());
  TileType type = access.getTileType().clone(b.getI1Type());
  auto spread = [&](Value part, ArrayRef<int64_t> spanned) -> Value {
    if (part.getType() == type)
      return part;
    if (!isa<TileType>(part.getType()))
      return BroadcastOp::create(b, type, part);
    return BroadcastOp::create(b, type, part,
                               getOtherDims(type.getRank(), spanned));
  };
  Value mask = spread(condition, dims);
  if (Value old = masked.getExtraMask())
    mask = MapOp::create(b, b.getI1Type(),
                         ValueRange{mask, spread(old, masked.getMaskedDims())},
                         [](OpBuilder &inner, Location loc, ValueRange both) {
                           Value value = arith::AndIOp::create(
                               inner, loc, both[0], both[1]);
                           YieldOp::create(inner, loc, value);
                         })
               .getResult(0);
  masked.setExtraMask(mask);
}

/// Which of `capacity` elements from `offset`, at least `-capacity`, on are not
/// before the start.
static Value findPresent(ImplicitLocOpBuilder &b, Value offset,
                         int64_t capacity) {
  Value zero = arith::ConstantIndexOp::create(b, 0);
  Value absent =
      arith::SubIOp::create(b, zero, arith::MinSIOp::create(b, offset, zero));
  Type lane = b.getI32Type();
  absent = arith::IndexCastOp::create(b, lane, absent);
  Value positions = IotaOp::create(b, TileType::get({capacity}, lane), 0);
  return MapOp::create(
             b, b.getI1Type(), positions,
             [&](OpBuilder &inner, Location loc, ValueRange position) {
               Value present = arith::CmpIOp::create(
                   inner, loc, CmpIPredicate::sge, position[0], absent);
               YieldOp::create(inner, loc, present);
             })
      .getResult(0);
}

static void resolve(AccessOpInterface access) {
  ImplicitLocOpBuilder b(access.getLoc(), access);
  auto index = [&](int64_t value) -> Value {
    return arith::ConstantIndexOp::create(b, value);
  };
  ArrayRef<int64_t> capacities = access.getTileType().getShape();
  SmallVector<int64_t> spanned = access.getSpannedDims();
  SmallVector<Value> sizes = access.getSizes();
  if (sizes.empty())
    sizes = llvm::map_to_vector(capacities, index);

  for (auto [dim, offset] :
       llvm::enumerate(llvm::to_vector(access.getOffsets()))) {
    // A strategy needs the length before its loop.
    OpBuilder early(b);
    early.setInsertionPointAfterValue(access.getMemory());
    Value length = linalg::createOrFoldDimOp(
        early, b.getLoc(), access.getMemory(), static_cast<int64_t>(dim));
    IndexRange range = getIndexRange(offset);
    int64_t k = llvm::find(spanned, dim) - spanned.begin();
    if (k < static_cast<int64_t>(spanned.size())) {
      // Further before the start nothing changes, but the difference may wrap.
      if (range.min < -capacities[k])
        offset = arith::MaxSIOp::create(b, offset, index(-capacities[k]));
      if (range.min < 0)
        addToMask(b, access, findPresent(b, offset, capacities[k]), k);
      sizes[k] = b.createOrFold<arith::MinSIOp>(
          b.createOrFold<arith::SubIOp>(length, offset), sizes[k]);
      continue;
    }

    if (range.min < 0)
      addToMask(b, access,
                arith::CmpIOp::create(b, CmpIPredicate::sge, offset, index(0)));
    if (isKnownBelow(offset, length))
      continue;
    Value inside = arith::CmpIOp::create(b, CmpIPredicate::slt, offset, length);
    if (sizes.empty())
      addToMask(b, access, inside);
    for (auto [size, capacity] : llvm::zip(sizes, capacities))
      size = arith::MinSIOp::create(
          b, size,
          arith::SelectOp::create(b, inside, index(capacity), index(0)));
  }
  access.getSizesMutable().assign(sizes);
  access.setInBounds(true);
}

void mask::resolveBounds(Operation *root) {
  root->walk([](AccessOpInterface access) {
    if (!access.getInBounds() && isa<ShapedType>(access.getMemory().getType()))
      resolve(access);
  });
}

namespace {
struct ResolveBounds : mask::impl::ResolveBoundsPassBase<ResolveBounds> {
  void runOnOperation() override { resolveBounds(getOperation()); }
};
} // namespace
