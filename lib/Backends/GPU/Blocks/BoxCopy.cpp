// With `cp.async`, each thread copies pieces of a row. The source size says how
// much of a piece exists, and the hardware fills the rest with zero.

#include "BoxCopy.h"

#include "mlir/Dialect/LLVMIR/NVVMDialect.h"

using namespace mlir;
using namespace mlir::mask;
using namespace mlir::mask::threads;

void threads::commitCopies(BlockBuilder &b) {
  NVVM::CpAsyncCommitGroupOp::create(b);
}

void threads::waitForCopies(BlockBuilder &b, int64_t pending) {
  NVVM::CpAsyncWaitGroupOp::create(b, pending);
}

static int64_t getElementBytes(const Footprint &footprint) {
  return getBytes(footprint.memory.getType().getElementType());
}

static int64_t getSmallestPiece(const Footprint &footprint) {
  return std::max<int64_t>(getElementBytes(footprint), 4);
}

static Value takesPieces(const Footprint &footprint, int64_t bytes) {
  BlockBuilder &b = footprint.b;
  int64_t run = bytes / getElementBytes(footprint);
  if (run == 1)
    return b.integer(1, 1);
  Value aligned = footprint.isAligned(bytes);
  if (!cast<LoadOp>(footprint.op).getExtraMask())
    return aligned;
  // A source size cuts only the end of a piece, so none may straddle the start
  // of its row.
  Value offset = footprint.offsets.back();
  return b.both(aligned, b.select(b.less(offset, b.index(0)),
                                  isMultiple(b, offset, run), b.integer(1, 1)));
}

/// How many of the `run` elements from `point` on to read.
static Value countPresent(const Footprint &footprint, ValueRange point,
                          ValueRange extents, int64_t run) {
  BlockBuilder &b = footprint.b;
  ArrayRef<int64_t> shape = footprint.op.getTileType().getShape();
  auto narrow = [&](Value index) { return b.convert(index, b.getI32Type()); };
  Value present = b.integer(1, 1);
  for (auto [at, extent, capacity] : llvm::zip_equal(point, extents, shape))
    if (!isConstantIntValue(extent, capacity))
      present = b.both(present, b.less(narrow(at), narrow(extent)));
  Value count = b.index(run);
  if (getConstantIntValue(extents.back()).value_or(1) % run != 0)
    count = b.min(count, b.subtract(extents.back(), point.back()));
  // An element that is masked off need not exist.
  if (cast<LoadOp>(footprint.op).getExtraMask()) {
    Value length;
    Values position = footprint.locate(point);
    for (auto [dim, at] : llvm::enumerate(position)) {
      length = b.createOrFold<memref::DimOp>(footprint.memory, dim);
      present = b.both(present, arith::CmpIOp::create(
                                    b, arith::CmpIPredicate::ult, at, length));
    }
    count = b.min(count, b.subtract(length, position.back()));
  }
  return b.select(present, count, b.index(0));
}

static Values copyPieces(const Footprint &footprint, const Image &image,
                         int64_t bytes) {
  BlockBuilder &b = footprint.b;
  int64_t run = bytes / getElementBytes(footprint);
  // Small pieces are the rare case, and there are many of them.
  bool isUsual = bytes == kAccessBytes;
  auto emit = [&](ValueRange extents) {
    image.forEachPoint(b, run, /*isUnrolled=*/isUsual, [&](ValueRange point) {
      Value size = b.multiply(countPresent(footprint, point, extents, run),
                              getElementBytes(footprint));
      NVVM::CpAsyncOp::create(
          b, toPointer(b, image.getAddress(b, point), Space::Shared),
          toPointer(b, getAddress(b, footprint.memory, footprint.locate(point)),
                    Space::Global),
          bytes,
          isUsual ? NVVM::LoadCacheModifierKind::CG
                  : NVVM::LoadCacheModifierKind::CA,
          b.convert(size, b.getI32Type()));
    });
    return Values();
  };
  return isUsual
             ? b.splitEdge(footprint.op, footprint.extents, image.shape, emit)
             : emit(footprint.extents);
}

/// Neighbouring threads take neighbouring elements. A loop leaves the registers
/// to the accumulators.
static void copyElements(const Footprint &footprint, const Image &image) {
  BlockBuilder &b = footprint.b;
  image.forEachPoint(b, 1, /*isUnrolled=*/false, [&](ValueRange point) {
    Value isAbsent =
        b.equal(countPresent(footprint, point, footprint.extents, 1), 0);
    image.store(b, point,
                b.choose(
                    isAbsent, [&] { return Values{b.zero(image.element)}; },
                    [&] {
                      return loadRun(b, footprint.memory,
                                     footprint.locate(point), 1);
                    }));
  });
  b.publish();
}

BoxCopy::BoxCopy(BlockBuilder &b, LoadOp load, const Image &model,
                 int64_t stages, bool mayUseMap)
    : b(b) {
  if (mayUseMap && b.plan.options.chip.isHopper &&
      TensorMap::suits(b, load, model))
    map.emplace(b, load, model, stages);
  remark::passed(load.getLoc(), getRemarkOptions("Access"))
      << remark::add("block access by {0}", map ? "a tensor map" : "cp.async");
}

Value BoxCopy::takesMap(const Footprint &footprint) {
  return map ? map->canCopy(footprint) : b.integer(0, 1);
}

void BoxCopy::start(const Footprint &footprint, const Image &image,
                    Value stage) {
  auto bySmallPieces = [&] {
    int64_t bytes = getSmallestPiece(footprint);
    b.when(takesPieces(footprint, bytes),
           [&] { copyPieces(footprint, image, bytes); });
    return Values();
  };
  if (map)
    b.choose(
        map->canCopy(footprint),
        [&] {
          map->start(footprint, image, stage);
          return Values();
        },
        bySmallPieces);
  else
    b.choose(
        takesPieces(footprint, kAccessBytes),
        [&] { return copyPieces(footprint, image, kAccessBytes); },
        bySmallPieces);
}

/// Puts the else value where the mask is false.
static void applyMask(const Footprint &footprint, const Layout &layout,
                      const Image &image, ValueRange mask) {
  BlockBuilder &b = footprint.b;
  Places places(b, layout);
  for (auto [slot, isKept] : llvm::enumerate(mask))
    b.when(b.both(b.both(places.isOwner(),
                         places.isWithin(slot, footprint.extents)),
                  arith::XOrIOp::create(b, isKept, b.integer(1, 1))),
           [&, at = slot] {
             image.store(b, places.getPoint(at), footprint.getElseValue());
           });
  b.publish();
}

Tile BoxCopy::finish(LoadOp load, Image image, Value stage, ValueRange mask) {
  Footprint footprint(b, load);
  const Layout &layout = b.getLayout(load);
  Value byMap = takesMap(footprint);
  if (map)
    b.when(byMap, [&] { map->wait(stage); });
  Value hasArrived = b.select(
      byMap, byMap, takesPieces(footprint, getSmallestPiece(footprint)));
  b.when(b.createOrFold<arith::XOrIOp>(hasArrived, b.integer(1, 1)),
         [&] { copyElements(footprint, image); });
  Attribute zero = b.getZeroAttr(image.element);
  if (load.getExtraMask())
    applyMask(footprint, layout, image, mask);
  else
    for (auto [dim, isZero] : llvm::enumerate(image.endsInZeros))
      isZero = !map || map->endsWithTile[dim];
  return {image.read(b, layout), footprint.extents,
          llvm::is_contained(image.endsInZeros, false) ? nullptr : zero, image};
}
