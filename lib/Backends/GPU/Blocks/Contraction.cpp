#include "Contraction.h"
#include "Lowerings.h"

#include "Analysis/Domain.h"
#include "Analysis/Reduction.h"

using namespace mlir;
using namespace mlir::mask;
using namespace mlir::mask::threads;

/// The depths that one trip of the loop takes: 16 bytes of `f32`.
constexpr int64_t kUnrolledDepths = 4;

Values Products::join(ValueRange place, ValueRange depth) const {
  Values point(capacities.size());
  for (auto [loop, at] : llvm::zip_equal(kept, place))
    point[loop] = at;
  for (auto [loop, at] : llvm::zip_equal(depths, depth))
    point[loop] = at;
  return point;
}

/// Puts zero in the elements of `tile`'s image from `length` on along `dim`.
static void clearPast(BlockBuilder &b, const Tile &tile, const Image &image,
                      int64_t dim, Value length) {
  Value end =
      image.endsInZeros[dim] ? tile.extents[dim] : b.index(image.shape[dim]);
  b.when(b.less(length, end), [&] {
    image.forEachPoint(b, 1, /*isUnrolled=*/false, [&](ValueRange point) {
      b.when(b.less(b.subtract(length, b.index(1)), point[dim]),
             [&] { image.store(b, point, b.zero(image.element)); });
    });
    b.publish();
  });
}

/// Has both factors in shared memory, where all threads can read them.
static void shareFactors(Products &products) {
  BlockBuilder &b = products.b;
  ContractOp op = products.op;
  bool needsZeros = suitsTensorCores(op);
  bool isExchanging = false;
  for (OpOperand &operand : op->getOpOperands().take_front(2)) {
    Tile tile = b.get(operand.get());
    Ints loops = getDomainDims(operand);
    bool isUnsigned = operand.getOperandNumber() == 0 ? op.getLhsUnsigned()
                                                      : op.getRhsUnsigned();
    std::optional<int64_t> innermost;
    int64_t depth = 0;
    Value length;
    if (needsZeros) {
      depth = llvm::find(loops, products.depths.back()) - loops.begin();
      length = products.extents[loops[depth]];
      if (loops.back() != loops[depth] &&
          !llvm::is_contained(ArrayRef(products.kept).take_back(2),
                              loops.back()))
        innermost = depth;
    }
    if (tile.image && !innermost) {
      if (needsZeros)
        clearPast(b, tile, *tile.image, depth, length);
      products.factors.push_back({*tile.image, loops, isUnsigned});
      continue;
    }

    if (!std::exchange(isExchanging, true))
      b.beginExchange();
    Image image = b.takeScratch(
        Image(cast<TileType>(operand.get().getType()), innermost));
    const Layout &layout = b.getLayout(operand.get());
    if (needsZeros) {
      Places places(b, layout);
      Values limits(loops.size());
      limits[depth] = length;
      for (auto [slot, element] : llvm::enumerate(tile.slots))
        element = b.select(places.isWithin(slot, limits), element,
                           b.zero(image.element));
    }
    image.write(b, layout, tile.slots);
    products.factors.push_back({image, loops, isUnsigned});
  }
  if (isExchanging)
    b.publish();
}

namespace {
/// Reads what one thread needs of a factor for a few depths, each element once.
class FactorReader {
public:
  FactorReader(const Products &products, const SharedFactor &factor,
               ValueRange depth, int64_t count)
      : products(products), b(products.b), factor(factor),
        places(b, products.layout), depth(depth) {
    int64_t loop = factor.getInnermostLoop();
    int64_t dim = factor.image.order.back();
    if (!products.depths.empty() && loop == products.depths.back())
      depthWidth = factor.image.getWidth(dim, count);
    else if (!products.kept.empty() && loop == products.kept.back())
      sideWidth = factor.image.getWidth(dim, products.layout.run);
  }

  /// For the accumulator `slot`, and `deeper` steps past the first depth.
  Value get(size_t slot, int64_t deeper) {
    auto side = static_cast<int64_t>(slot % sideWidth);
    int64_t within = deeper % depthWidth;
    Ints key{deeper - within};
    for (auto [loop, offset] :
         llvm::zip_equal(products.kept, products.layout.slots[slot - side]))
      key.push_back(llvm::is_contained(factor.loops, loop) ? offset : 0);
    Values &run = runs[key];
    if (run.empty()) {
      Values at = depth;
      if (!at.empty())
        at.back() = b.add(at.back(), b.index(deeper - within));
      Values point = products.join(places.getClampedPoint(slot - side), at);
      run = factor.image.load(b, pick(point, factor.loops),
                              sideWidth * depthWidth);
      for (Value &element : run)
        element = extend(element);
    }
    return run[side + within];
  }

private:
  Value extend(Value value) const {
    Type type = getElementTypeOf(products.op->getResult(0).getType());
    if (value.getType() == type)
      return value;
    if (isa<FloatType>(type))
      return arith::ExtFOp::create(b, type, value);
    if (factor.isUnsigned)
      return arith::ExtUIOp::create(b, type, value);
    return arith::ExtSIOp::create(b, type, value);
  }

  const Products &products;
  BlockBuilder &b;
  const SharedFactor &factor;
  Places places;
  Values depth;
  /// The elements of one access. At least one of the two is 1.
  int64_t depthWidth = 1;
  int64_t sideWidth = 1;
  std::map<Ints, Values> runs;
};
} // namespace

static Value addProduct(BlockBuilder &b, ContractOp op, Value sum, Value lhs,
                        Value rhs) {
  if (!isa<FloatType>(sum.getType()))
    return b.add(sum, arith::MulIOp::create(b, lhs, rhs));
  Value product = arith::MulFOp::create(b, lhs, rhs);
  sum = arith::AddFOp::create(b, sum, product);
  if (!op.getOrdered())
    llvm::for_each(std::array{product, sum}, allowContraction);
  return sum;
}

static Values addOneByOne(const Products &products, ValueRange lengths,
                          ValueRange start) {
  BlockBuilder &b = products.b;
  Values trips = lengths;
  int64_t count = 1;
  if (!trips.empty()) {
    count = std::gcd(getConstantIntValue(trips.back()).value_or(1),
                     kUnrolledDepths);
    trips.back() = b.createOrFold<arith::DivUIOp>(trips.back(), b.index(count));
  }
  return b.forEach(trips, start, [&](ValueRange trip, ValueRange old) {
    Values depth = trip;
    if (!depth.empty())
      depth.back() = b.multiply(depth.back(), count);
    FactorReader lhs(products, products.factors[0], depth, count);
    FactorReader rhs(products, products.factors[1], depth, count);
    Values sums = old;
    for (int64_t deeper : llvm::seq(count))
      for (auto [slot, sum] : llvm::enumerate(sums)) {
        Value left = lhs.get(slot, deeper);
        sum = addProduct(b, products.op, sum, left, rhs.get(slot, deeper));
      }
    return sums;
  });
}

void threads::lower(BlockBuilder &b, ContractOp op) {
  Products products{b,
                    op,
                    b.getLayout(op->getResult(0)),
                    /*kept=*/{},
                    getCombinedDims(op),
                    op.getLoopCapacities(),
                    b.getDomain(op),
                    /*factors=*/{}};
  if (isa<TileType>(op.getType()))
    products.kept = getDomainDims(op->getOpResult(0));
  shareFactors(products);
  Values sums = b.get(op.getAcc()).slots;
  if (suitsTensorCores(op))
    sums = addOnTensorCores(products, sums);
  else
    sums = b.splitEdge(op, pick(products.extents, products.depths),
                       pick(products.capacities, products.depths),
                       [&](ValueRange lengths) {
                         return addOneByOne(products, lengths, sums);
                       });
  b.set(op->getOpResult(0), sums, products.extents);
}
