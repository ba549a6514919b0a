// Products of `f16` or `bf16` on tensor cores. With `mma.sync`, each warp reads
// its fragments by `ldmatrix`. With `wgmma`, four warps together name 64 rows
// and all their columns, and the hardware reads the images itself. Both leave
// the accumulators in the same layout.

#include "Contraction.h"
#include "Footprint.h"

#include "mlir/Dialect/LLVMIR/NVVMDialect.h"

using namespace mlir;
using namespace mlir::mask;
using namespace mlir::mask::threads;

/// The most steps of the depth that one trip of a loop takes.
constexpr int64_t kUnrolledSteps = 4;
/// The accumulators of one `wgmma`.
constexpr int64_t kWarpgroupRows = 64;
constexpr int64_t kMostWarpgroupColumns = 256;

static Values takeApart(BlockBuilder &b, Value tuple) {
  auto type = cast<LLVM::LLVMStructType>(tuple.getType());
  return llvm::map_to_vector(llvm::seq<int64_t>(type.getBody().size()),
                             [&](int64_t k) -> Value {
                               return LLVM::ExtractValueOp::create(b, tuple, k);
                             });
}

static Type getTuple(Type element, size_t count) {
  return LLVM::LLVMStructType::getLiteral(element.getContext(),
                                          SmallVector<Type>(count, element));
}

namespace {
class TensorCores {
public:
  explicit TensorCores(const Products &products)
      : products(products), b(products.b), layout(products.layout),
        warps(layout.getOfWarps()), places(b, warps),
        row(products.kept.end()[-2]), column(products.kept.back()),
        depth(products.depths.back()),
        isSwapped(!llvm::is_contained(products.factors[0].loops, row)),
        left(products.factors[isSwapped ? 1 : 0]),
        right(products.factors[isSwapped ? 0 : 1]) {
    for (const Ints &slot : layout.slots)
      warpColumns = std::max(warpColumns, slot.back() + 7);
  }

  Values add(ValueRange start) {
    int64_t steps = products.capacities[depth] / kTensorCoreDepth;
    int64_t count = std::gcd(steps, kUnrolledSteps);
    Values trips = pick(products.extents, products.depths);
    trips.back() = b.index(steps / count);
    return b.forEach(trips, start, [&](ValueRange trip, ValueRange old) {
      SmallVector<Values> depths(count, trip);
      for (auto [k, each] : llvm::enumerate(depths))
        each.back() =
            b.add(b.multiply(each.back(), count * kTensorCoreDepth),
                  b.index(static_cast<int64_t>(k) * kTensorCoreDepth));
      if (suitsWarpgroups())
        return addByWarpgroups(depths, old);
      Values sums = old;
      for (const Values &each : depths)
        addByWarps(each, sums);
      return sums;
    });
  }

private:
  /// The four 8x8 matrices of `factor` from `point` on: first those of the next
  /// 16 of `side`, then the same 8 deeper. A lane gets two neighbours in depth
  /// of each, as `mma.sync` wants them for either operand.
  Values loadFragments(const SharedFactor &factor, int64_t side, Values point) {
    bool isTransposed = factor.getInnermostLoop() == side;
    point[side] = b.add(point[side], b.multiply(b.getThreadBits(3, 1), 8));
    point[depth] = b.add(point[depth], b.multiply(b.getThreadBits(4, 1), 8));
    // Each lane gives the address of one row of one matrix.
    Value &across = point[isTransposed ? depth : side];
    across = b.add(across, b.getThreadBits(0, 3));
    for (auto [dim, loop] : llvm::enumerate(products.kept)) {
      int64_t capacity = products.capacities[loop];
      int64_t reach =
          warps.getReach(static_cast<int64_t>(dim)) + layout.slots.back()[dim];
      if (loop == side)
        reach = reach - (layout.slots.back()[dim] % 16) + 15;
      if (reach >= capacity)
        point[loop] = b.min(point[loop], b.index(loop == side && isTransposed
                                                     ? (capacity - 1) / 8 * 8
                                                     : capacity - 1));
    }
    Value address = factor.image.getAddress(b, pick(point, factor.loops));
    Values words = takeApart(
        b, NVVM::LdMatrixOp::create(b, getTuple(b.getI32Type(), 4),
                                    toPointer(b, address, Space::Shared), 4,
                                    isTransposed ? NVVM::MMALayout::col
                                                 : NVVM::MMALayout::row,
                                    b.getAttr<NVVM::LdStMatrixShapeAttr>(8, 8),
                                    NVVM::LdStMatrixEltType::B16));
    if (factor.image.element.isF16())
      for (Value &word : words)
        word = LLVM::BitcastOp::create(
            b, VectorType::get(2, factor.image.element), word);
    return words;
  }

  void addByWarps(ValueRange depths, Values &sums) {
    std::map<Ints, Values> fragments;
    auto getFragments = [&](const SharedFactor &factor, int64_t side,
                            size_t slot) -> ArrayRef<Value> {
      Ints key{side};
      for (auto [loop, at] : llvm::zip_equal(products.kept, layout.slots[slot]))
        key.push_back(llvm::is_contained(factor.loops, loop) ? at : 0);
      Values &words = fragments[key];
      if (words.empty())
        words = loadFragments(factor, side,
                              products.join(places.getPoint(slot), depths));
      return words;
    };
    auto kind = left.image.element.isBF16() ? NVVM::MMATypes::bf16
                                            : NVVM::MMATypes::f16;
    for (size_t slot = 0; slot < sums.size(); slot += 4) {
      // One load serves two neighbouring accumulators.
      size_t half = layout.slots[slot].back() / 8 % 2;
      ArrayRef<Value> both = getFragments(right, column, slot - (4 * half));
      Value result = NVVM::MmaOp::create(
          b, getTuple(b.getF32Type(), 4), getFragments(left, row, slot),
          ValueRange{both[half], both[half + 2]}, ArrayRef(sums).slice(slot, 4),
          ArrayRef<int64_t>{16, 8, kTensorCoreDepth}, std::nullopt,
          std::nullopt, std::array{kind, kind},
          std::array{NVVM::MMALayout::row, NVVM::MMALayout::col});
      llvm::copy(takeApart(b, result), sums.begin() + slot);
    }
  }

  bool suitsWarpgroups() const {
    auto isWhole = [&](int64_t dim, int64_t last) {
      return warps.getReach(dim) + last == layout.shape[dim];
    };
    return b.plan.options.chip.isHopper && products.capacities.size() == 3 &&
           layout.bits.size() >= kWarpBits + 2 &&
           layout.bits[kWarpBits] == Layout::Bit{0, 16} &&
           layout.bits[kWarpBits + 1] == Layout::Bit{0, 32} &&
           isWhole(0, layout.slots.back()[0] + 8) && isWhole(1, warpColumns) &&
           warpColumns <= kMostWarpgroupColumns && left.image.isSwizzled &&
           right.image.isSwizzled &&
           (right.getInnermostLoop() == depth ||
            warpColumns % right.image.panelColumns == 0);
  }

  /// The PTX manual's matrix descriptor of `factor` from `point` on. Its
  /// distances count 16 bytes.
  Value describe(const SharedFactor &factor, ValueRange point) {
    const Image &image = factor.image;
    int64_t pieces = image.getPanelBytes() / image.rows / kAccessBytes;
    // Swizzles of 128, 64 and 32 bytes are numbered 1, 2 and 3.
    uint64_t swizzle = 4 - llvm::Log2_64(pieces);
    uint64_t toNextRows = 8 * pieces;
    uint64_t toNextPanel = factor.getInnermostLoop() == depth
                               ? 1
                               : image.getPanelBytes() / kAccessBytes;
    // The row is a multiple of 8, and so is not swizzled.
    Value address = image.getAddress(b, pick(point, factor.loops));
    address = arith::ShRUIOp::create(
        b, arith::AndIOp::create(b, address, b.index(0x3ffff)), b.index(4));
    return arith::OrIOp::create(
        b, b.convert(address, b.getI64Type()),
        b.integer(static_cast<int64_t>(swizzle << 62 | toNextRows << 32 |
                                       toNextPanel << 16),
                  64));
  }

  Values addByWarpgroups(ArrayRef<Values> depths, ValueRange start) {
    Layout groups = warps;
    groups.bits[kWarpBits] = groups.bits[kWarpBits + 1] = {0, 0};
    Places corners(b, groups);
    auto kind = left.image.element.isBF16() ? NVVM::WGMMATypes::bf16
                                            : NVVM::WGMMATypes::f16;
    auto getOrder = [](bool isByRows) {
      return isByRows ? NVVM::MMALayout::row : NVVM::MMALayout::col;
    };
    size_t count = warpColumns / 2;
    Type type = getTuple(b.getF32Type(), count);
    Values tuples;
    for (size_t slot = 0; slot < start.size(); slot += count) {
      Value &tuple = tuples.emplace_back(LLVM::PoisonOp::create(b, type));
      for (auto [k, sum] : llvm::enumerate(start.slice(slot, count)))
        tuple = LLVM::InsertValueOp::create(b, tuple, sum, k);
    }

    NVVM::WgmmaFenceAlignedOp::create(b);
    for (const Values &each : depths)
      for (auto [k, tuple] : llvm::enumerate(tuples)) {
        Values point = products.join(corners.getPoint(k * count), each);
        Value lhs = describe(left, point);
        tuple = NVVM::WgmmaMmaAsyncOp::create(
            b, type, tuple, lhs, describe(right, point),
            b.getAttr<NVVM::MMAShapeAttr>(kWarpgroupRows, warpColumns,
                                          kTensorCoreDepth),
            kind, kind, NVVM::WGMMATypes::f32, NVVM::WGMMAScaleOut::one,
            NVVM::WGMMAScaleIn::one, NVVM::WGMMAScaleIn::one,
            getOrder(left.getInnermostLoop() == depth),
            getOrder(right.getInnermostLoop() == column), nullptr);
      }
    NVVM::WgmmaGroupSyncAlignedOp::create(b);
    NVVM::WgmmaWaitGroupSyncOp::create(b, 0);

    // LLVM does not know that the registers are ready only now.
    Values sums;
    for (Value tuple : tuples)
      for (Value sum : takeApart(b, tuple))
        sums.push_back(b.hide(sum));
    return sums;
  }

  const Products &products;
  BlockBuilder &b;
  const Layout &layout;
  Layout warps;
  Places places;
  int64_t row;
  int64_t column;
  int64_t depth;
  bool isSwapped;
  const SharedFactor &left;
  const SharedFactor &right;
  /// The contiguous columns that one warp holds.
  int64_t warpColumns = 0;
};
} // namespace

Values threads::addOnTensorCores(const Products &products, ValueRange sums) {
  return TensorCores(products).add(sums);
}
