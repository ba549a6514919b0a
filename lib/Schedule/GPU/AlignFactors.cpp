// The hardware's fast copies into shared memory need rows that start at
// multiples of 16 bytes, and a matrix of 4093 halves a row has none. Each tile
// of a factor is copied there by many blocks, so one pass that aligns all of it
// costs far less than slow copies would.

#include "AlignFactors.h"

#include "Schedule/LoopNest.h"
#include "Support/Launch.h"
#include "Target/Thresholds.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::mask;

/// The rows of a copy start at a cache line, which costs little more.
constexpr int64_t kCopyAlignedBytes = 128;

/// Whether a row of `memory`, whose elements have `bytes` each, starts at no
/// multiple of `kAccessBytes` from the first.
static Value hasOddStride(ImplicitLocOpBuilder &b, Value memory,
                          int64_t bytes) {
  auto layout = memref::ExtractStridedMetadataOp::create(b, memory);
  Value zero = arith::ConstantIndexOp::create(b, 0);
  Value all = zero;
  for (OpFoldResult stride : llvm::drop_end(layout.getConstifiedMixedStrides()))
    all = b.createOrFold<arith::OrIOp>(
        getValueOrCreateConstantIndexOp(b, b.getLoc(), stride), all);
  all = b.createOrFold<arith::AndIOp>(
      all, arith::ConstantIndexOp::create(b, (kAccessBytes / bytes) - 1));
  return b.createOrFold<arith::CmpIOp>(arith::CmpIPredicate::ne, all, zero);
}

/// Replaces `memory` by a copy if `isWanted`. Returns the allocation, which is
/// empty otherwise.
static Value copyIf(ImplicitLocOpBuilder &b, Value isWanted, Value &memory,
                    int64_t bytes,
                    function_ref<void(linalg::LinalgOp)> convert) {
  auto index = [&](int64_t value) -> Value {
    return arith::ConstantIndexOp::create(b, value);
  };
  auto type = cast<MemRefType>(memory.getType());
  SmallVector<OpFoldResult> sizes =
      memref::getMixedSizes(b, b.getLoc(), memory);
  Values padded = getValueOrCreateConstantIndexOp(b, b.getLoc(), sizes);
  int64_t line = kCopyAlignedBytes / bytes;
  padded.back() = b.createOrFold<arith::AndIOp>(
      b.createOrFold<arith::AddIOp>(padded.back(), index(line - 1)),
      index(-line));
  padded.back() = arith::SelectOp::create(b, isWanted, padded.back(), index(0));
  SmallVector<int64_t> unknown(type.getRank(), ShapedType::kDynamic);
  Value storage = allocateOnDevice(
      b, MemRefType::get(unknown, type.getElementType()), padded);

  unknown.back() = 1;
  auto either = MemRefType::get(
      type.getShape(), type.getElementType(),
      StridedLayoutAttr::get(b.getContext(), ShapedType::kDynamic, unknown));
  memory = emitChoice(
      b, isWanted, either,
      [&] {
        Value view = memref::SubViewOp::create(
            b, storage,
            SmallVector<OpFoldResult>(sizes.size(), b.getIndexAttr(0)), sizes,
            SmallVector<OpFoldResult>(sizes.size(), b.getIndexAttr(1)));
        convert(linalg::CopyOp::create(b, memory, view));
        return Values{memref::CastOp::create(b, either, view)};
      },
      [&] {
        return Values{b.createOrFold<memref::CastOp>(either, memory)};
      })[0];
  return storage;
}

Values mask::alignFactors(ImplicitLocOpBuilder &b, Statement &statement,
                          const BlockSchedule &schedule,
                          function_ref<void(linalg::LinalgOp)> convert) {
  SmallVector<Span> spans = getSpans(b, statement);
  Values allocations;
  for (Value operand : statement.getSummedProduct()->getOperands()) {
    Value factor = Factor::of(operand).value;
    Access &access = statement.loads.find(factor)->second;
    auto type = cast<MemRefType>(access.memory.getType());
    unsigned bits = type.getElementTypeBitWidth();
    std::optional<unsigned> inner = statement.getLoop(access.indices.back());
    // The side of the result along which the factor is reused.
    unsigned across = statement.varies(factor, schedule.tiled.front())
                          ? schedule.getLaneLoop()
                          : schedule.tiled.front();
    if (!llvm::is_contained({8U, 16U, 32U}, bits) || !type.isStrided() ||
        !type.isLastDimUnitStride() || type.getMemorySpace() || !inner ||
        !llvm::is_contained(schedule.tiled, *inner) ||
        schedule.steps[*inner] * bits % (8 * kAccessBytes) != 0 ||
        statement.limits[across] < kReuseToAlign)
      continue;
    Value isWanted = b.createOrFold<arith::AndIOp>(
        b.createOrFold<arith::CmpIOp>(
            arith::CmpIPredicate::sge, spans[across].end,
            arith::ConstantIndexOp::create(b, kReuseToAlign)),
        hasOddStride(b, access.memory, bits / 8));
    if (!matchPattern(isWanted, m_Zero()))
      allocations.push_back(
          copyIf(b, isWanted, access.memory, bits / 8, convert));
  }
  return allocations;
}
