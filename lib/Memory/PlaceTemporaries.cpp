// Expects memrefs. Leaves small temporaries as allocas of a static size, among
// which `mask-place-storage` shares out the stack, and others outside
// the loops that would allocate them again and again. A buffer that is freed in
// the block that allocates it holds nothing from one run of that block to the
// next, so those runs can share one, unless they may run in parallel.

#include "Mask/Transforms/Passes.h"
#include "Support/TensorOps.h"
#include "Target/Thresholds.h"
#include "Temporaries.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/MemRef/Utils/MemRefUtils.h"
#include "mlir/Interfaces/DataLayoutInterfaces.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Interfaces/ValueBoundsOpInterface.h"
#include "llvm/Support/MathExtras.h"

namespace mlir::mask {
#define GEN_PASS_DEF_PLACETEMPORARIESPASS
#include "Mask/Transforms/Passes.h.inc"
} // namespace mlir::mask

using namespace mlir;
using namespace mlir::mask;

/// Whether `alloc` only gives linalg ops their loop bounds, as the window of a
/// pooling op does.
static bool isShapeOnly(memref::AllocOp alloc) {
  return llvm::all_of(alloc->getUses(), [](OpOperand &use) {
    auto user = dyn_cast<linalg::LinalgOp>(use.getOwner());
    return user ? user.isDpsInput(&use) &&
                      !user.payloadUsesValueFromOperand(&use)
                : isa<memref::DeallocOp, memref::DimOp>(use.getOwner());
  });
}

/// The most elements that `alloc` can have, saturated.
static uint64_t boundElements(memref::AllocOp alloc) {
  uint64_t elements = 1;
  for (OpFoldResult size : alloc.getMixedSizes()) {
    FailureOr<int64_t> bound = ValueBoundsConstraintSet::computeConstantBound(
        presburger::BoundType::UB, size, /*stopCondition=*/nullptr,
        /*closedUB=*/true);
    elements = llvm::SaturatingMultiply<uint64_t>(
        elements, succeeded(bound) ? *bound : UINT64_MAX);
  }
  return elements;
}

/// The body of the function or parallel loop that runs `op` in sequential code,
/// or null.
static Region *getSequentialScope(Operation *op) {
  for (; Operation *parent = op->getParentOp(); op = parent) {
    if (isa<FunctionOpInterface, scf::ForallOp, scf::ParallelOp>(parent) ||
        parent->hasAttr(kIndependentAttr))
      return op->getParentRegion();
    if (!isa<scf::ForOp, scf::IfOp, scf::WhileOp, scf::IndexSwitchOp,
             affine::AffineForOp>(parent))
      break;
  }
  return nullptr;
}

/// Replaces `alloc` with `elements` of the stack. If `repeats`, every index is
/// the same element.
static void moveToStack(RewriterBase &rewriter, memref::AllocOp alloc,
                        Region &scope, int64_t elements, bool repeats) {
  Location loc = alloc.getLoc();
  MemRefType type = alloc.getType();
  bool fits = type.hasStaticShape() && !repeats;
  rewriter.setInsertionPointToStart(&scope.front());
  auto storage = memref::AllocaOp::create(
      rewriter, loc,
      fits ? type : MemRefType::get({elements}, type.getElementType()),
      alloc.getAlignmentAttr());
  if (fits)
    return rewriter.replaceOp(alloc, storage);

  rewriter.setInsertionPoint(alloc);
  SmallVector<OpFoldResult> sizes = alloc.getMixedSizes();
  SmallVector<OpFoldResult> strides(sizes.size(), rewriter.getIndexAttr(0));
  if (repeats)
    type = MemRefType::Builder(type).setLayout(StridedLayoutAttr::get(
        type.getContext(), 0, SmallVector<int64_t>(sizes.size(), 0)));
  else
    strides = memref::computeStridesIRBlock(loc, rewriter, sizes);
  rewriter.replaceOpWithNewOp<memref::ReinterpretCastOp>(
      alloc, type, storage, rewriter.getIndexAttr(0), sizes, strides);
}

static void hoistOutOfLoops(RewriterBase &rewriter, memref::AllocOp alloc,
                            Operation *dealloc) {
  while (auto loop = dyn_cast<scf::ForOp>(alloc->getParentOp())) {
    if (loop->hasAttr(kIndependentAttr) ||
        !llvm::all_of(alloc->getOperands(), [&](Value size) {
          return loop.isDefinedOutsideOfLoop(size);
        }))
      return;
    rewriter.moveOpBefore(alloc, loop);
    rewriter.moveOpAfter(dealloc, loop);
  }
}

namespace {
struct PlaceTemporaries
    : mask::impl::PlaceTemporariesPassBase<PlaceTemporaries> {
  void runOnOperation() override {
    IRRewriter rewriter(&getContext());
    for (auto alloc : collectOps<memref::AllocOp>(getOperation())) {
      Operation *dealloc = findDeallocInBlock(alloc);
      if (!dealloc)
        continue;
      MemRefType type = alloc.getType();
      Region *scope = getSequentialScope(alloc);
      if (scope && type.getLayout().isIdentity() && !type.getMemorySpace() &&
          type.getElementType().isIntOrIndexOrFloat()) {
        bool repeats = isShapeOnly(alloc);
        uint64_t elements = repeats ? 1 : boundElements(alloc);
        auto bytes = llvm::SaturatingMultiply<uint64_t>(
            elements,
            DataLayout::closest(alloc).getTypeSize(type.getElementType()));
        if (bytes <= kMaxStackBufferBytes) {
          rewriter.eraseOp(dealloc);
          moveToStack(rewriter, alloc, *scope, elements, repeats);
          continue;
        }
      }
      hoistOutOfLoops(rewriter, alloc, dealloc);
    }
  }
};
} // namespace
