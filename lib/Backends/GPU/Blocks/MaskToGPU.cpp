// Expects kernels whose one thread runs tile ops on memrefs. Leaves a block of
// threads that does the same: each holds some slots of every tile and computes
// every scalar, the first does the scalar writes, and barriers keep accesses to
// memory in their order.

#include "BlockLoads.h"
#include "Lowerings.h"

#include "Analysis/Domain.h"
#include "Mask/Conversion/Passes.h"
#include "Mask/Transforms/Edge.h"
#include "Support/SplitTypes.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::mask {
#define GEN_PASS_DEF_CONVERTMASKTOGPUPASS
#include "Mask/Conversion/Passes.h.inc"
} // namespace mlir::mask

using namespace mlir;
using namespace mlir::mask;
using namespace mlir::mask::threads;

static LogicalResult lowerBuffer(BlockBuilder &b, memref::AllocaOp op) {
  MemRefType type = op.getType();
  if (!type.hasStaticShape() || !type.getLayout().isIdentity())
    return op.emitOpError("needs a static shape and the identity layout to "
                          "live in shared memory");
  MemRefType shared = b.getSharedType(type.getShape(), type.getElementType());
  op.replaceAllUsesWith(b.createOrFold<memref::MemorySpaceCastOp>(
      type, b.view(shared, b.reserve(b.getSharedBytes(shared)))));
  return success();
}

/// Has the first thread run `op`, and tell the others its results.
static void lowerScalarWrite(BlockBuilder &b, Operation *op) {
  if (op->getNumResults() > 0)
    b.beginExchange();
  Values cells = llvm::map_to_vector(
      op->getResultTypes(), [&](Type type) { return b.takeScratch({}, type); });
  b.when(b.isLeader(), [&] {
    for (auto [result, cell] : llvm::zip(b.clone(*op)->getResults(), cells))
      memref::StoreOp::create(b, result, cell);
  });
  if (op->getNumResults() > 0)
    b.barrier();
  for (auto [result, cell] : llvm::zip_equal(op->getResults(), cells))
    result.replaceAllUsesWith(memref::LoadOp::create(b, cell));
}

/// The ops that one thread cannot just run as they are. Buffers come first,
/// since block loads take the shared memory that they leave.
static SmallVector<Operation *> findBlockOps(gpu::LaunchOp launch) {
  SmallVector<Operation *> buffers;
  SmallVector<Operation *> ops;
  launch.walk<WalkOrder::PreOrder>([&](Operation *op) {
    bool isReplaced = isa<MaskDialect>(op->getDialect()) ||
                      isa<memref::AllocaOp>(op) ||
                      hasEffect<MemoryEffects::Write>(op);
    if (isReplaced || isa<scf::ForOp>(op))
      (isa<memref::AllocaOp>(op) ? buffers : ops).push_back(op);
    return isReplaced ? WalkResult::skip() : WalkResult::advance();
  });
  buffers.append(ops);
  return buffers;
}

static LogicalResult lowerOp(BlockBuilder &b, BlockLoads &loads,
                             Operation *op) {
  if (auto buffer = dyn_cast<memref::AllocaOp>(op))
    return lowerBuffer(b, buffer);
  bool isKnown =
      !isMove(op) && llvm::none_of(op->getOperandTypes(),
                                   llvm::IsaPred<BufferType, TensorType>);
  if (isKnown)
    llvm::TypeSwitch<Operation *>(op)
        .Case([&](LoadOp load) {
          if (!loads.lower(load))
            lower(b, load);
        })
        .Case<StoreOp, GatherOp, ScatterOp, AtomicScatterOp, MapOp, IotaOp,
              BroadcastOp, TransposeOp, PadOp, ReshapeOp, NarrowOp, ValidDimOp,
              ToVectorOp, FromVectorOp, ReduceOp, ScanOp, ContractOp>(
            [&](auto each) { lower(b, each); })
        .Default([&](Operation *other) {
          isKnown = !isa<MaskDialect>(other->getDialect());
          if (isKnown)
            lowerScalarWrite(b, other);
        });
  if (!isKnown)
    return op->emitOpError("must be lowered to tile ops on memrefs first");
  return success();
}

/// Passes the slots and extents of tiles through control flow and selects.
static LogicalResult convertControlFlow(Plan &plan) {
  MLIRContext *context = plan.launch.getContext();
  TypeConverter converter;
  converter.addConversion([](Type type) { return type; });
  converter.addConversion([&](TileType type, SmallVectorImpl<Type> &parts) {
    parts.append(plan.getMostSlots(type.getShape()), type.getElementType());
    parts.append(type.getRank(), IndexType::get(context));
    return success();
  });
  ConversionTarget target(*context);
  target.addLegalOp<UnrealizedConversionCastOp>();
  // The casts that this leaves cancel those around the lowered ops.
  ConversionConfig config;
  config.buildMaterializations = false;
  if (failed(splitTypes(plan.launch, converter, target,
                        RewritePatternSet(context), config)))
    return failure();
  SmallVector<UnrealizedConversionCastOp> casts;
  plan.launch.walk([&](UnrealizedConversionCastOp op) { casts.push_back(op); });
  reconcileUnrealizedCasts(casts);
  return success();
}

/// Every thread would run such an op, and no barrier would order it.
static WalkResult checkEffects(Operation *op) {
  if (!hasUnknownEffects(op) || isa<gpu::BarrierOp>(op))
    return WalkResult::advance();
  return op->emitOpError("has unknown memory effects, so it cannot be in a "
                         "kernel with tile ops");
}

static LogicalResult convertKernel(gpu::LaunchOp launch,
                                   const Options &options) {
  gpu::KernelDim3 size = launch.getBlockSizeOperandValues();
  if (!areAllConstantIntValue({size.x, size.y, size.z}, 1) ||
      launch.getDynamicSharedMemorySize())
    return launch.emitOpError("expects one thread a block and no dynamic "
                              "shared memory, as it holds tile ops");
  if (launch.getBody().walk(checkEffects).wasInterrupted())
    return failure();
  resolveBounds(launch);
  Plan plan(launch, options);
  if (failed(plan.chooseLayouts()))
    return failure();
  insertBarriers(launch);

  SmallVector<Operation *> ops = findBlockOps(launch);
  BlockBuilder b(plan);
  BlockLoads loads(b);
  for (Operation *op : ops) {
    b.setLoc(op->getLoc());
    b.setInsertionPoint(op);
    auto loop = dyn_cast<scf::ForOp>(op);
    if (loop)
      loads.copyAhead(loop);
    else if (failed(lowerOp(b, loads, op)))
      return failure();
    if (b.getSharedBytes() > options.chip.sharedBytes)
      return op->emitOpError(
                 "is too large for shared memory: its kernel needs ")
             << b.getSharedBytes() << " bytes, and " << options.chip.name
             << " has " << options.chip.sharedBytes;
    if (!loop)
      op->erase();
  }
  b.finish();
  return convertControlFlow(plan);
}

/// Explains, once for a kernel, why it does not get `overlap`.
static void reportOverlap(gpu::LaunchOp launch, const Options &options) {
  launch.walk([&](AccessOpInterface op) {
    if (getStrategy(op, options) != Strategy::Overlap)
      return WalkResult::advance();
    remark::missed(op.getLoc(), getRemarkOptions("Edge"))
        << remark::reason("'overlap' is not available on a GPU, where two "
                          "blocks would race for the repeated elements; the "
                          "kernel takes 'peel'");
    return WalkResult::interrupt();
  });
}

namespace {
struct ConvertMaskToGPU
    : mask::impl::ConvertMaskToGPUPassBase<ConvertMaskToGPU> {
  using ConvertMaskToGPUPassBase::ConvertMaskToGPUPassBase;

  FailureOr<Options> parseOptions() {
    auto refuse = [&](StringRef option, StringRef value, StringRef choices) {
      return emitError(getOperation().getLoc())
             << "unknown " << option << " '" << value << "'; the choices are "
             << choices;
    };
    FailureOr<Chip> found = findChip(getOperation().getLoc(), chip);
    std::optional<Strategy> edge = symbolizeStrategy(strategy);
    auto mode = llvm::StringSwitch<std::optional<AccessMode>>(access)
                    .Case("auto", AccessMode::Auto)
                    .Case("pointer", AccessMode::Pointer)
                    .Case("block", AccessMode::Block)
                    .Default(std::nullopt);
    if (failed(found))
      return failure();
    if (!edge)
      return refuse("strategy", strategy, listStrategies());
    if (!mode)
      return refuse("access", access, "auto, pointer, block");
    return Options{*found, *edge, *mode};
  }

  void runOnOperation() override {
    FailureOr<Options> options = parseOptions();
    if (failed(options))
      return signalPassFailure();
    llvm::SetVector<gpu::LaunchOp> kernels;
    getOperation().walk([&](Operation *op) {
      if (isa_and_present<MaskDialect>(op->getDialect()))
        if (auto launch = op->getParentOfType<gpu::LaunchOp>())
          kernels.insert(launch);
    });
    for (gpu::LaunchOp launch : kernels) {
      reportOverlap(launch, *options);
      if (failed(convertKernel(launch, *options)))
        return signalPassFailure();
    }
  }
};
} // namespace
