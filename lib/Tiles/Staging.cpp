#include "Staging.h"

#include "Mask/IR/Strategy.h"
#include "Target/Thresholds.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Interfaces/DataLayoutInterfaces.h"

using namespace mlir;
using namespace mlir::mask;
using namespace mlir::mask::tiles;
using arith::CmpIPredicate;

/// The distance between two elements. LLVM rounds odd widths up.
static int64_t getElementBytes(MemoryBuilder &b, Type element) {
  DataLayout layout = DataLayout::closest(b.getBlock()->getParentOp());
  return static_cast<int64_t>(llvm::PowerOf2Ceil(layout.getTypeSize(element)));
}

/// The memref that holds a whole tile of `type`, where `source` is.
static MemRefType getStorageType(TileType type, Value source) {
  return MemRefType::get(type.getShape(), type.getElementType(), AffineMap(),
                         cast<MemRefType>(source.getType()).getMemorySpace());
}

/// `view` if `isUsable`, and else a copy of `storage` type that `makeCopy`
/// gives.
static Value chooseView(MemoryBuilder &b, Value isUsable, Value view,
                        MemRefType storage, function_ref<Value()> makeCopy) {
  auto viewType = cast<MemRefType>(view.getType());
  SmallVector<int64_t> strides = viewType.getStridesAndOffset().first;
  for (auto [stride, other] :
       llvm::zip(strides, storage.getStridesAndOffset().first))
    stride = stride == other ? stride : ShapedType::kDynamic;
  MemRefType type = MemRefType::Builder(viewType).setLayout(
      StridedLayoutAttr::get(b.getContext(), ShapedType::kDynamic, strides));

  auto choice = scf::IfOp::create(b, type, isUsable, /*withElseRegion=*/true);
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(choice.thenBlock());
  scf::YieldOp::create(b, b.createOrFold<memref::CastOp>(type, view));
  b.setInsertionPointToStart(choice.elseBlock());
  scf::YieldOp::create(b, b.createOrFold<memref::CastOp>(type, makeCopy()));
  // This path is rare, so its code should be small.
  for (auto op : choice.elseBlock()->getOps<linalg::LinalgOp>())
    op->setAttr(kStrategyAttr,
                b.getStringAttr(stringifyStrategy(Strategy::Mask)));
  return choice.getResult(0);
}

Value tiles::viewOrCopy(MemoryBuilder &b, LoadOp load, ValueRange extents,
                        bool mustCopy) {
  auto access = cast<AccessOpInterface>(*load);
  Window window = b.getWindow(access, extents);
  auto getView = [&](ValueRange sizes) {
    return b.subview(load.getSource(), window.offsets, sizes,
                     access.getSpannedDims());
  };
  bool isInside = liesInside(access);
  if (isInside && !mustCopy)
    return getView(extents);

  MemRefType type = getStorageType(load.getType(), load.getSource());
  Value storage = b.allocate(type);
  auto copy = [&] {
    if (!isInside) {
      Value outside = load.getElseValue();
      linalg::FillOp::create(
          b, outside ? outside : b.zero(load.getType().getElementType()),
          b.subview(storage, b.zeros(extents.size()), extents));
    }
    Value source = getView(window.sizes);
    linalg::CopyOp::create(b, source,
                           b.subview(storage, window.skipped, window.sizes));
    return storage;
  };
  if (mustCopy)
    return copy();
  Value isWhole = b.boolean(true);
  for (auto [size, extent] : llvm::zip(window.sizes, extents))
    isWhole = b.both(isWhole, b.compare(CmpIPredicate::eq, size, extent));
  return chooseView(b, isWhole, getView(extents), type, copy);
}

namespace {
/// The addresses of a memref, in bytes. They are arbitrary if it is empty.
struct Span {
  Value first;
  Value low;
  Value high;
  Indices strides;
};
} // namespace

static Span getSpan(MemoryBuilder &b, Value memref) {
  auto add = [&](Value x, Value y) {
    return b.createOrFold<arith::AddIOp>(x, y);
  };
  auto multiply = [&](Value x, Value y) {
    return b.createOrFold<arith::MulIOp>(x, y);
  };
  auto layout = memref::ExtractStridedMetadataOp::create(b, memref);
  Value bytes = b.index(getElementBytes(b, getElementTypeOf(memref.getType())));
  Value first = add(memref::ExtractAlignedPointerAsIndexOp::create(b, memref),
                    multiply(layout.getOffset(), bytes));
  Span span{first, first, add(first, bytes), {}};
  for (auto [size, given] :
       llvm::zip(b.getShape(memref), layout.getConstifiedMixedStrides())) {
    std::optional<int64_t> constant = getConstantIntValue(given);
    Value stride =
        multiply(constant ? b.index(*constant) : cast<Value>(given), bytes);
    Value reach = multiply(b.sub(size, b.index(1)), stride);
    if (constant > 0) {
      span.high = add(span.high, reach);
    } else {
      span.low = add(span.low, b.min(reach, b.index(0)));
      span.high = add(span.high, b.max(reach, b.index(0)));
    }
    span.strides.push_back(stride);
  }
  return span;
}

static Value areApart(MemoryBuilder &b, const Span &lhs, const Span &rhs) {
  Value below = b.compare(CmpIPredicate::ule, lhs.high, rhs.low);
  return b.either(below, b.compare(CmpIPredicate::ule, rhs.high, lhs.low));
}

Value tiles::areApart(MemoryBuilder &b, Value lhs, Value rhs) {
  Span first = getSpan(b, lhs);
  return ::areApart(b, first, getSpan(b, rhs));
}

Value tiles::copyIfOverlapping(MemoryBuilder &b, Value view, TileType type,
                               Value written, Value isElementwise,
                               SmallVectorImpl<Borrowed> &borrowed) {
  Span read = getSpan(b, view);
  Span write = getSpan(b, written);
  Value isSafe = ::areApart(b, read, write);
  if (isElementwise &&
      getElementTypeOf(written.getType()) == type.getElementType()) {
    Value isSame = b.both(
        isElementwise, b.compare(CmpIPredicate::eq, read.first, write.first));
    for (auto [x, y] : llvm::zip_equal(read.strides, write.strides))
      isSame = b.both(isSame, b.compare(CmpIPredicate::eq, x, y));
    isSafe = b.either(isSafe, isSame);
  }

  MemRefType storageType = getStorageType(type, view);
  bool isOnHeap =
      type.getNumElements() * getElementBytes(b, type.getElementType()) >
      kMostIdleBytes;
  Value storage = isOnHeap ? nullptr : b.allocate(storageType);
  Value chosen = chooseView(b, isSafe, view, storageType, [&] {
    if (isOnHeap)
      storage = memref::AllocOp::create(b, storageType);
    linalg::CopyOp::create(
        b, view, b.subview(storage, b.zeros(type.getRank()), b.getShape(view)));
    return storage;
  });
  if (isOnHeap)
    borrowed.push_back({chosen, isSafe});
  return chosen;
}

void Borrowed::free(MemoryBuilder &b) const {
  Value isUsed = b.compare(CmpIPredicate::eq, isUnused, b.boolean(false));
  scf::IfOp::create(b, isUsed, [&](OpBuilder &inner, Location loc) {
    memref::DeallocOp::create(inner, loc, memref);
    scf::YieldOp::create(inner, loc);
  });
}
