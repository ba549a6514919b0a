// Expects 1-D vector accesses, and runs right before the LLVM conversions: it
// leaves casts between memref types that cancel once both are descriptors.

#include "Hide.h"
#include "KeepWorkspace.h"
#include "Mask/Conversion/Passes.h"
#include "Mask/Target/Target.h"
#include "Target/Thresholds.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::mask {
#define GEN_PASS_DEF_PREPAREFORLLVMPASS
#include "Mask/Conversion/Passes.h.inc"

/// The mask of the first `count` lanes, where `count` is an `i64` from zero to
/// their number.
static Value createPrefixMask(ImplicitLocOpBuilder &b, const Target &target,
                              VectorType type, Value count) {
  int64_t lanes = type.getNumElements();
  auto constant = [&](int64_t value) -> Value {
    return arith::ConstantIntOp::create(b, value, 64);
  };
  // `whilelo` on SVE, `vmsltu` on RVV.
  if (target.hasScalableVectors())
    return LLVM::GetActiveLaneMaskOp::create(b, type, constant(0), count);

  // `bzhi` and `kmov`, which leave the vector units alone.
  if (target.hasFeature("avx512f") && lanes >= 8 && lanes <= 32 &&
      llvm::isPowerOf2_64(lanes)) {
    Value bit = arith::ShLIOp::create(b, constant(1), count);
    Value bits = arith::SubIOp::create(b, bit, constant(1));
    bits = arith::TruncIOp::create(b, b.getIntegerType(lanes), bits);
    return LLVM::BitcastOp::create(b, type, bits);
  }

  // One comparison, in the elements with which that many lanes fill a register.
  int64_t width = llvm::PowerOf2Ceil(target.getVectorBits() / lanes);
  width = std::clamp<int64_t>(width, lanes < 128 ? 8 : 32, 32);
  VectorType ints = type.clone(b.getIntegerType(width));
  SmallVector<APInt> steps;
  for (int64_t lane = 0; lane < lanes; ++lane)
    steps.emplace_back(width, lane);
  Value bound = arith::TruncIOp::create(b, ints.getElementType(), count);
  return arith::CmpIOp::create(
      b, arith::CmpIPredicate::slt,
      arith::ConstantOp::create(b, DenseElementsAttr::get(ints, steps)),
      vector::BroadcastOp::create(b, ints, bound));
}

/// Upstream compares in 64 bits, or else cuts the bound to 32.
static void lowerCreateMask(vector::CreateMaskOp op, const Target &target) {
  VectorType type = op.getVectorType();
  if (type.getRank() != 1 ||
      (type.isScalable() && !target.hasScalableVectors()))
    return;
  ImplicitLocOpBuilder b(op.getLoc(), op);
  Value count = arith::IndexCastOp::create(b, b.getI64Type(), op.getOperand(0));
  count =
      arith::MaxSIOp::create(b, count, arith::ConstantIntOp::create(b, 0, 64));
  if (!type.isScalable())
    count = arith::MinSIOp::create(
        b, count, arith::ConstantIntOp::create(b, type.getNumElements(), 64));
  op.replaceAllUsesWith(createPrefixMask(b, target, type, count));
  op.erase();
}

static unsigned getStoredWidth(unsigned width) {
  return std::max(8U, llvm::bit_ceil(width));
}

/// LLVM packs a vector of `i1` or `i4` into bits, but in a memref each element
/// has a power of two of bytes. `data` is the vector that `op` stores, or that
/// it passes through.
static void accessAsBytes(Operation *op, OpOperand &base, OpOperand *data) {
  auto memory = dyn_cast<MemRefType>(base.get().getType());
  if (!memory || !memory.getElementType().isSignlessInteger())
    return;
  unsigned width = memory.getElementTypeBitWidth();
  unsigned stored = getStoredWidth(width);
  if (width == stored || width == 0)
    return;
  ImplicitLocOpBuilder b(op->getLoc(), op);
  auto asBytes = [&](Value value) -> Type {
    return cast<ShapedType>(value.getType()).clone(b.getIntegerType(stored));
  };
  base.set(
      UnrealizedConversionCastOp::create(b, asBytes(base.get()), base.get())
          .getResult(0));
  if (data)
    data->set(arith::ExtUIOp::create(b, asBytes(data->get()), data->get()));
  for (Value result : op->getResults()) {
    b.setInsertionPointAfter(op);
    Type type = result.getType();
    result.setType(asBytes(result));
    Operation *bits =
        width > 1
            ? arith::TruncIOp::create(b, type, result).getOperation()
            : arith::CmpIOp::create(b, arith::CmpIPredicate::ne, result,
                                    arith::ConstantOp::create(
                                        b, b.getZeroAttr(result.getType())));
    result.replaceAllUsesExcept(bits->getResult(0), bits);
  }
}

/// LLVM 22 aborts on some shuffles of `i4` with zeros, so they move bytes.
static void shuffleAsBytes(vector::ShuffleOp op) {
  VectorType type = op.getResultVectorType();
  auto element = dyn_cast<IntegerType>(type.getElementType());
  if (!element || element.getWidth() <= 1 ||
      element.getWidth() == getStoredWidth(element.getWidth()))
    return;
  ImplicitLocOpBuilder b(op.getLoc(), op);
  Type bytes = b.getIntegerType(getStoredWidth(element.getWidth()));
  auto widen = [&](TypedValue<VectorType> vector) -> Value {
    return arith::ExtUIOp::create(b, vector.getType().clone(bytes), vector);
  };
  Value first = widen(op.getV1());
  Value wide =
      vector::ShuffleOp::create(b, first, widen(op.getV2()), op.getMask());
  IRRewriter(op).replaceOp(op, arith::TruncIOp::create(b, type, wide));
}

static int64_t countLanes(Value vector) {
  return cast<VectorType>(vector.getType()).getNumElements();
}

/// The first `lanes` lanes of `vector`, with zeros past its end.
static vector::ShuffleOp resize(ImplicitLocOpBuilder &b, Value vector,
                                int64_t lanes) {
  Value zeros = arith::ConstantOp::create(b, b.getZeroAttr(vector.getType()));
  auto order = llvm::map_to_vector(llvm::seq(lanes), [&](int64_t lane) {
    return std::min(lane, countLanes(vector));
  });
  return vector::ShuffleOp::create(b, vector, zeros, order);
}

/// Gives a masked load or store a mask of more lanes, and data to match.
static void widenAccess(Operation *op, Value mask) {
  // Both ops end in the mask and the data.
  MutableArrayRef<OpOperand> vectors = op->getOpOperands().take_back(2);
  int64_t lanes = countLanes(vectors[0].get());
  ImplicitLocOpBuilder b(op->getLoc(), op);
  vectors[0].set(mask);
  vectors[1].set(resize(b, vectors[1].get(), countLanes(mask)));
  for (Value result : op->getResults()) {
    b.setInsertionPointAfter(op);
    result.setType(vectors[1].get().getType());
    vector::ShuffleOp narrow = resize(b, result, lanes);
    result.replaceAllUsesExcept(narrow, narrow);
  }
}

/// With 128-bit SVE, LLVM predicates only an access of a whole register, and
/// gives a narrower one a branch for each lane. The new lanes are masked off.
template <typename Op>
static void widenForSVE(Op op, const Target &target) {
  VectorType type = op.getVectorType();
  int64_t full = target.getLanes(type.getElementType());
  if (!target.hasFeature("sve") || target.getVectorBits() != 128 ||
      type.getNumElements() >= full)
    return;
  ImplicitLocOpBuilder b(op.getLoc(), op);
  widenAccess(op, resize(b, op.getMask(), full));
}

/// Each mask and a number of lanes, with that mask widened to as many.
using WideMasks = DenseMap<std::pair<Value, int64_t>, Value>;

/// For an access narrower than any AVX-512 instruction, LLVM clears the mask's
/// new lanes with a `kmov`, which LLVM 22 drops if it spills the result. So
/// they are cleared in a general register, behind an empty `asm` that keeps
/// LLVM from going back to the `kmov`. Up to four lanes, it uses shifts.
template <typename Op>
static void widenForAVX512(Op op, const Target &target, WideMasks &masks) {
  VectorType type = op.getVectorType();
  int64_t lanes = type.getNumElements();
  int64_t bits =
      target.getVectorBits() / target.getLanes(type.getElementType());
  int64_t full = (target.hasFeature("avx512vl") ? 128 : 512) / bits;
  if (!target.hasFeature(bits < 32 ? "avx512bw" : "avx512f") || lanes <= 4 ||
      2 * lanes > full)
    return;
  Value &wide = masks[{op.getMask(), full}];
  if (!wide) {
    ImplicitLocOpBuilder b(op.getLoc(), op.getContext());
    b.setInsertionPointAfterValue(op.getMask());
    Value word =
        LLVM::BitcastOp::create(b, b.getIntegerType(lanes), op.getMask());
    word = hideFromLLVM(
        b, arith::ExtUIOp::create(b, b.getIntegerType(full), word));
    wide =
        LLVM::BitcastOp::create(b, VectorType::get(full, b.getI1Type()), word);
  }
  widenAccess(op, wide);
}

/// A vector loop is already unrolled as far as pays. LLVM would add a remainder
/// loop and its set-up, which short trips pay for. It would also unroll the
/// window of a convolution, keep the elements that the steps share, and spill
/// the accumulators.
static void keepRolled(scf::ForOp loop, const Target &target) {
  auto makesVector = [](Operation &op) {
    return llvm::any_of(op.getResultTypes(), llvm::IsaPred<VectorType>) ||
           llvm::any_of(op.getOperandTypes(), llvm::IsaPred<VectorType>);
  };
  constexpr StringLiteral kName = "loop_annotation";
  if (loop->hasAttr(kName) || llvm::none_of(*loop.getBody(), makesVector))
    return;
  MLIRContext *context = loop.getContext();
  std::optional<APInt> trips = loop.getStaticTripCount();
  bool isCrowdedWindow =
      trips && trips->ugt(1) && trips->ule(kLongestWindow) &&
      llvm::count_if(loop.getResultTypes(), llvm::IsaPred<VectorType>) >=
          target.getNumVectorRegisters() / 2;
  auto unroll = LLVM::LoopUnrollAttr::get(
      context,
      /*disable=*/isCrowdedWindow ? BoolAttr::get(context, true) : nullptr,
      /*count=*/{},
      /*runtimeDisable=*/BoolAttr::get(context, true), {}, {}, {}, {});
  loop->setAttr(kName, LLVM::LoopAnnotationAttr::get(context, {}, {}, {},
                                                     unroll, {}, {}, {}, {}, {},
                                                     {}, {}, {}, {}, {}, {}));
}

namespace {
struct PrepareForLLVM : impl::PrepareForLLVMPassBase<PrepareForLLVM> {
  void runOnOperation() override {
    FailureOr<Target> target = Target::get(getOperation());
    if (failed(target))
      return signalPassFailure();
    if (auto module = dyn_cast<ModuleOp>(getOperation()))
      keepWorkspaces(module);
    WideMasks masks;
    getOperation()->walk([&](Operation *op) {
      llvm::TypeSwitch<Operation *>(op)
          .Case<vector::MaskedLoadOp, vector::MaskedStoreOp>([&](auto op) {
            VectorType type = op.getVectorType();
            if (type.getRank() != 1 || type.isScalable())
              return;
            widenForSVE(op, *target);
            widenForAVX512(op, *target, masks);
          });
      llvm::TypeSwitch<Operation *>(op)
          .Case([&](vector::CreateMaskOp op) { lowerCreateMask(op, *target); })
          .Case([](vector::ShuffleOp op) { shuffleAsBytes(op); })
          .Case([&](scf::ForOp op) { keepRolled(op, *target); })
          .Case([](vector::LoadOp op) {
            accessAsBytes(op, op.getBaseMutable(), nullptr);
          })
          .Case<vector::MaskedLoadOp, vector::GatherOp, vector::ExpandLoadOp>(
              [](auto op) {
                accessAsBytes(op, op.getBaseMutable(),
                              &op.getPassThruMutable());
              })
          .Case<vector::StoreOp, vector::MaskedStoreOp, vector::ScatterOp,
                vector::CompressStoreOp>([](auto op) {
            accessAsBytes(op, op.getBaseMutable(),
                          &op.getValueToStoreMutable());
          });
    });
  }
};
} // namespace
} // namespace mlir::mask
