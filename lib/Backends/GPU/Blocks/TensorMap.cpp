#include "TensorMap.h"

#include "Support/Launch.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Interfaces/ValueBoundsOpInterface.h"

using namespace mlir;
using namespace mlir::mask;
using namespace mlir::mask::threads;

// The limits of `cuTensorMapEncodeTiled`.
constexpr int64_t kMapBytes = 128;
constexpr int64_t kMapAlignment = 64;
constexpr int64_t kHighestRank = 5;
constexpr int64_t kLongestSide = 256;
constexpr int64_t kStrideLimit = int64_t(1) << 40;
/// An aligned coordinate that leaves room for a box within 32 bits.
constexpr int64_t kFar = (int64_t(1) << 31) - 8 * kLongestSide;

/// Each panel is a copy of its own.
constexpr int64_t kMostPanels = 8;

static bool isOfHost(BlockBuilder &b, Value value) {
  return !b.plan.launch.getBody().isAncestor(value.getParentRegion());
}

/// Where a map must end along dimension `dim` of the load's memref, so that the
/// hardware starts to fill where a tile of `size` ends. Null if that is not
/// known to the host, where `b` stands.
static Value findEnd(BlockBuilder &b, LoadOp load, Value size, int64_t dim,
                     int64_t capacity) {
  Value length = b.createOrFold<memref::DimOp>(load.getMemory(), dim);
  if (auto min = size.getDefiningOp<arith::MinSIOp>())
    if (getConstantIntValue(min.getRhs()).value_or(0) >= capacity)
      size = min.getLhs();
  if (getConstantIntValue(size).value_or(0) >= capacity)
    return length;
  Value offset = load.getOffsets()[dim];
  if (auto left = size.getDefiningOp<arith::SubIOp>();
      left && left.getRhs() == offset)
    size = left.getLhs();
  else if (!matchPattern(offset, m_Zero()))
    return nullptr;
  if (isOfHost(b, size))
    return b.min(size, length);
  return ValueBoundsConstraintSet::areEqual(size, {load.getMemory(), dim})
                 .value_or(false)
             ? length
             : nullptr;
}

/// A pointer to `values`, innermost dimension first, on the host's stack.
static Value toHostArray(BlockBuilder &b, ValueRange values, unsigned width) {
  Type type = b.getIntegerType(width);
  Value array = allocateOnHost(b, MemRefType::get(kHighestRank, type));
  for (auto [k, value] : llvm::enumerate(llvm::reverse(values)))
    memref::StoreOp::create(b, b.convert(value, type), array,
                            b.index(static_cast<int64_t>(k)));
  return toPointer(b, getAddress(b, array), Space::Generic);
}

static Value isDescribable(BlockBuilder &b, Value start, ValueRange sizes,
                           ValueRange strides) {
  Value fits = isMultiple(b, start, kAccessBytes);
  for (auto [dim, size] : llvm::enumerate(sizes)) {
    fits = b.both(fits, b.less(b.index(0), size));
    fits = b.both(fits, b.less(size, b.index(kFar)));
    if (dim == 0)
      continue;
    // Rows are aligned, and follow each other without overlap.
    Value stride = strides[dim - 1];
    Value row = b.createOrFold<arith::MulIOp>(size, strides[dim]);
    fits = b.both(fits, isMultiple(b, stride, kAccessBytes));
    fits = b.both(fits, b.less(stride, b.index(kStrideLimit)));
    fits = b.both(fits, b.less(b.subtract(row, b.index(1)), stride));
    fits = b.both(fits, b.less(b.index(0), stride));
  }
  return fits;
}

/// What one copy takes of each dimension of the memref.
static Ints getBox(LoadOp load, const Image &image) {
  Ints box(load.getOffsets().size(), 1);
  for (auto [dim, size] : llvm::zip_equal(load.getSpannedDims(), image.shape))
    box[dim] = size;
  box.back() = image.panelColumns;
  return box;
}

bool TensorMap::suits(BlockBuilder &b, LoadOp load, const Image &model) {
  Ints box = getBox(load, model);
  return isOfHost(b, load.getMemory()) &&
         static_cast<int64_t>(box.size()) <= kHighestRank &&
         *llvm::max_element(box) <= kLongestSide &&
         model.numPanels <= kMostPanels;
}

/// Has the host encode the map, if the memref allows one. Returns its bytes.
Value TensorMap::describe(LoadOp load, const Image &model) {
  Value memory = load.getMemory();
  Values sizes = llvm::map_to_vector(llvm::seq(box.size()), [&](size_t dim) {
    return b.createOrFold<memref::DimOp>(memory, dim);
  });
  for (auto [k, dim] : llvm::enumerate(load.getSpannedDims())) {
    int64_t capacity = model.shape[k];
    Value end = findEnd(b, load,
                        load.getSizes().empty() ? b.index(capacity)
                                                : load.getSizes()[k],
                        dim, capacity);
    endsWithTile.push_back(end != nullptr);
    if (end)
      sizes[dim] = end;
  }
  Value start = getAddress(b, memory);
  Values strides = getByteStrides(b, memory);
  Value bytes = toPointer(
      b,
      getAddress(b,
                 allocateOnHost(b, MemRefType::get(kMapBytes, b.getI8Type()))),
      Space::Generic);
  isValid = isDescribable(b, start, sizes, strides);
  b.when(isValid, [&] {
    // The driver numbers unsigned integers of 1, 2, 4 and 8 bytes 0, 1, 2 and
    // 4, and swizzles of 32, 64 and 128 bytes 1, 2 and 3.
    int64_t elementBytes = getBytes(model.element);
    int64_t swizzle =
        model.isSwizzled
            ? llvm::Log2_64(model.panelColumns * elementBytes / kAccessBytes)
            : 0;
    Value none = b.integer(0, 32);
    callRuntime(b, "mgpuTensorMapEncodeTiled",
                {bytes, b.integer(elementBytes / 2, 32),
                 b.integer(static_cast<int64_t>(box.size()), 32),
                 toPointer(b, start, Space::Generic), toHostArray(b, sizes, 64),
                 toHostArray(b, ValueRange(strides).drop_back(), 64),
                 toHostArray(b, b.indices(box), 32),
                 toHostArray(b, Values(box.size(), b.index(1)), 32),
                 /*interleave=*/none, b.integer(swizzle, 32),
                 /*promotion=*/none, /*fill=*/none});
  });
  return LLVM::LoadOp::create(
      b, LLVM::LLVMArrayType::get(b.getI64Type(), kMapBytes / 8), bytes);
}

TensorMap::TensorMap(BlockBuilder &b, LoadOp load, const Image &model,
                     int64_t stages)
    : b(b), box(getBox(load, model)), parities(b.makeCounter()) {
  OpBuilder::InsertionGuard restore(b);
  b.setInsertionPoint(b.plan.launch);
  Value bytes = describe(load, model);

  // At the start of the kernel. A barrier comes before the first copy.
  b.setInsertionPointAfterValue(b.getSharedMemory());
  map =
      LLVM::AllocaOp::create(b, b.getType<LLVM::LLVMPointerType>(),
                             bytes.getType(), b.integer(1, 32), kMapAlignment);
  map.getDefiningOp()->setAttr(kParameterAttr, b.getUnitAttr());
  LLVM::StoreOp::create(b, bytes, map);
  MemRefType type = b.getSharedType(stages, b.getI64Type());
  mbarriers = b.view(type, b.reserve(b.getSharedBytes(type)));
  b.when(b.isLeader(), [&] {
    for (int64_t stage : llvm::seq(stages))
      NVVM::MBarrierInitOp::create(b, getMBarrier(b.integer(stage, 32)),
                                   b.integer(1, 32), Value());
  });
}

Value TensorMap::getMBarrier(Value stage) {
  return toPointer(b,
                   getAddress(b, mbarriers, b.convert(stage, b.getIndexType())),
                   Space::Shared);
}

Value TensorMap::canCopy(const Footprint &footprint) {
  return b.both(isValid,
                isMultiple(b, footprint.offsets.back(),
                           kAccessBytes / getBytes(getElementTypeOrSelf(
                                              footprint.memory))));
}

void TensorMap::start(const Footprint &footprint, const Image &image,
                      Value stage) {
  b.when(b.isLeader(), [&] {
    Value arrivals = getMBarrier(stage);
    NVVM::MBarrierArriveExpectTxOp::create(
        b, Type(), arrivals,
        b.integer(ShapedType::getNumElements(image.shape) *
                      getBytes(image.element),
                  32),
        NVVM::MemScopeKind::CTA, false, Value());
    // Past either limit the whole box is outside, so a coordinate may stop.
    Values coordinates;
    for (Value offset : llvm::reverse(footprint.offsets))
      coordinates.push_back(
          b.convert(b.clamp(offset, -kFar, kFar), b.getI32Type()));
    Values point(image.shape.size(), b.index(0));
    for (int64_t panel : llvm::seq(image.numPanels)) {
      point.back() = b.index(panel * image.panelColumns);
      NVVM::CpAsyncBulkTensorGlobalToSharedClusterOp::create(
          b, toPointer(b, image.getAddress(b, point), Space::Shared), map,
          coordinates, arrivals, ValueRange(), Value(), Value(),
          NVVM::TMALoadMode::TILE, /*isCTAOnly=*/true, nullptr, Value());
      coordinates[0] = b.add(coordinates[0], b.integer(image.panelColumns, 32));
    }
  });
}

void TensorMap::wait(Value stage) {
  Value one = b.integer(1, 32);
  Value all = LLVM::LoadOp::create(b, b.getI32Type(), parities);
  Value parity =
      arith::AndIOp::create(b, arith::ShRUIOp::create(b, all, stage), one);
  Value arrivals = getMBarrier(stage);
  scf::WhileOp::create(
      b, TypeRange(), ValueRange(),
      [&](OpBuilder &, Location, ValueRange) {
        Value done =
            NVVM::MBarrierTryWaitOp::create(b, b.getI1Type(), arrivals, parity,
                                            Value(), NVVM::MemScopeKind::CTA);
        scf::ConditionOp::create(
            b, arith::XOrIOp::create(b, done, b.integer(1, 1)), ValueRange());
      },
      [&](OpBuilder &, Location, ValueRange) { scf::YieldOp::create(b); });
  LLVM::StoreOp::create(
      b, arith::XOrIOp::create(b, all, arith::ShLIOp::create(b, one, stage)),
      parities);
}
