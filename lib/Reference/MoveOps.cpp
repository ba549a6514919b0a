// The reference for slices, concatenations and flips.

#include "Lanes.h"

using namespace mlir;
using namespace mlir::mask;
using namespace mlir::mask::reference;

/// `first + step * count`.
static Value advance(LaneBuilder &b, Value first, int64_t step, Value count) {
  return arith::AddIOp::create(b, first,
                               arith::MulIOp::create(b, b.index(step), count));
}

static void lowerSlice(LaneBuilder &b, SliceOp op, Operands<SliceOp> in) {
  Tile source = b.getTile(in.getSource());
  SmallVector<int64_t> dims = op.getSpannedDims();
  SmallVector<int64_t> steps = op.getSteps();
  Values offsets = llvm::map_to_vector(
      op.getOffsets(), [&](int64_t offset) { return b.index(offset); });

  // An extent is the number of positions that are valid in the source.
  Values extents = b.capacity(op.getType());
  for (auto [k, dim] : llvm::enumerate(dims)) {
    auto count = [&, k = k, dim = dim](ValueRange lane, Value found) -> Value {
      Value isValid = b.isInside(advance(b, offsets[dim], steps[k], lane[0]),
                                 source.extents[dim]);
      return arith::SelectOp::create(
          b, isValid, arith::AddIOp::create(b, found, b.index(1)), found);
    };
    extents[k] = b.foldLanes(extents[k], b.index(0), count);
  }
  for (auto [dim, offset] : llvm::enumerate(offsets))
    if (!llvm::is_contained(dims, dim))
      for (Value &extent : extents)
        extent = arith::SelectOp::create(
            b, b.isInside(offset, source.extents[dim]), extent, b.index(0));

  b.replaceWith(b.generate(op.getType(), extents, [&](ValueRange lane) {
    Values position = offsets;
    for (auto [dim, step, count] : llvm::zip_equal(dims, steps, lane))
      position[dim] = advance(b, position[dim], step, count);
    return b.whenElse(
        b.isInside(position, source.extents),
        [&] { return b.read(source.data, position); },
        b.zero(op.getType().getElementType()));
  }));
}

static void lowerConcat(LaneBuilder &b, ConcatOp op, Operands<ConcatOp> in) {
  size_t dim = op.getDimension();
  auto count = static_cast<int64_t>(op.getInputs().size());
  Values extents = b.capacity(op.getType());
  Tile result = b.allocate(op.getType(), {});
  Value total = b.index(0);
  for (auto [k, converted] : llvm::enumerate(in.getInputs())) {
    Tile input = b.getTile(converted);
    Value first =
        op.getInterleaved() ? b.index(static_cast<int64_t>(k)) : total;
    int64_t step = op.getInterleaved() ? count : 1;
    b.forEachLane(input.extents, [&](ValueRange lane) {
      Values position = lane;
      position[dim] = advance(b, first, step, lane[dim]);
      b.write(b.read(input.data, lane), result.data, position);
    });
    // Where the input's first element that is not valid would lie.
    total = advance(b, first, step, input.extents[dim]);
    input.extents[dim] = op.getInterleaved() ? total : extents[dim];
    b.intersect(extents, input.extents);
  }
  if (!op.getInterleaved())
    extents[dim] = total;
  b.replaceWith(Tile{result.data, extents});
}

static void lowerFlip(LaneBuilder &b, FlipOp op, Operands<FlipOp> in) {
  Tile source = b.getTile(in.getSource());
  b.replaceWith(b.generate(op.getType(), source.extents, [&](ValueRange lane) {
    return b.read(source.data, b.mirror(lane, source.extents,
                                        op.getDimensionAttr().getInt()));
  }));
}

void reference::addMoveLowerings(RewritePatternSet &patterns,
                                 const TypeConverter &converter) {
  addLowering(patterns, converter, lowerSlice);
  addLowering(patterns, converter, lowerConcat);
  addLowering(patterns, converter, lowerFlip);
}
