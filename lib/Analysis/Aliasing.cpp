#include "Aliasing.h"

#include "Mask/IR/MaskOps.h"
#include "Target/Thresholds.h"
#include "mlir/Analysis/AliasAnalysis/LocalAliasAnalysis.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

using namespace mlir;
using namespace mlir::mask;

namespace {

class WriteAliasAnalysis : public LocalAliasAnalysis {
  AliasResult aliasImpl(Value written, Value other) override {
    if (Value source = getCastMemory(written))
      return alias(source, other);
    if (Value source = getCastMemory(other))
      return alias(written, source);
    auto global = other.getDefiningOp<memref::GetGlobalOp>();
    auto writtenGlobal = written.getDefiningOp<memref::GetGlobalOp>();
    auto isLocal = [](Value value) {
      return isa_and_present<memref::AllocOp, memref::AllocaOp>(
          value.getDefiningOp());
    };
    if ((global && (global->hasAttr(kConstantAttr) || isLocal(written))) ||
        (writtenGlobal &&
         (writtenGlobal->hasAttr(kConstantAttr) || isLocal(other))) ||
        (global && writtenGlobal &&
         global.getName() != writtenGlobal.getName()))
      return AliasResult::NoAlias;
    FunctionOpInterface function = getFunctionOfArgument(written);
    if (function && written != other &&
        function == getFunctionOfArgument(other) &&
        function.getArgAttr(cast<BlockArgument>(written).getArgNumber(),
                            kDistinctAttr))
      return AliasResult::NoAlias;
    return LocalAliasAnalysis::aliasImpl(written, other);
  }

  /// The memref that `value` gives other elements, as it does a complex one.
  static Value getCastMemory(Value value) {
    auto cast = value.getDefiningOp<UnrealizedConversionCastOp>();
    bool isOfMemory = cast && cast->getNumOperands() == 1 &&
                      isa<MemRefType>(cast->getOperand(0).getType());
    return isOfMemory ? cast->getOperand(0) : nullptr;
  }

  static FunctionOpInterface getFunctionOfArgument(Value value) {
    auto argument = dyn_cast<BlockArgument>(value);
    if (!argument || !argument.getOwner()->isEntryBlock())
      return nullptr;
    return dyn_cast<FunctionOpInterface>(argument.getOwner()->getParentOp());
  }
};

using Effect = MemoryEffects::EffectInstance;
using EffectFilter = function_ref<bool(const Effect &)>;

} // namespace

bool mask::mayAlias(Value written, Value other) {
  return !WriteAliasAnalysis().alias(written, other).isNo();
}

/// Whether an op under `root` has unknown effects or one that `conflicts`, or
/// `budget` runs out.
static bool hasConflict(Operation *root, int &budget, EffectFilter conflicts) {
  auto visit = [&](Operation *op) {
    bool isRecursive = op->hasTrait<OpTrait::HasRecursiveMemoryEffects>();
    auto described = dyn_cast<MemoryEffectOpInterface>(op);
    SmallVector<Effect> effects;
    if (described)
      described.getEffects(effects);
    if (--budget < 0 || (!described && !isRecursive) ||
        llvm::any_of(effects, conflicts))
      return WalkResult::interrupt();
    return isRecursive ? WalkResult::advance() : WalkResult::skip();
  };
  return root->walk<WalkOrder::PreOrder>(visit).wasInterrupted();
}

static bool hasWrite(Operation *op, Value memory, int &budget) {
  return hasConflict(op, budget, [&](const Effect &effect) {
    return isa<MemoryEffects::Write, MemoryEffects::Free>(effect.getEffect()) &&
           (!memory || !effect.getValue() ||
            mayAlias(effect.getValue(), memory));
  });
}

bool mask::mayWrite(Operation *op, Value memory) {
  int budget = kMostOpsPerQuery;
  return hasWrite(op, memory, budget);
}

bool mask::mayAccess(Operation *op, Value written) {
  int budget = kMostOpsPerQuery;
  return hasConflict(op, budget, [&](const Effect &effect) {
    return !isa<MemoryEffects::Allocate>(effect.getEffect()) &&
           (!effect.getValue() || mayAlias(written, effect.getValue()));
  });
}

bool mask::mayWriteBetween(Operation *from, Operation *to, Value memory) {
  Operation *last = from->getBlock()->findAncestorOpInBlock(*to);
  if (!last)
    return true;
  int budget = kMostOpsPerQuery;
  for (Operation *op = from->getNextNode(); op != last; op = op->getNextNode())
    if (hasWrite(op, memory, budget))
      return true;
  return last != to && hasWrite(last, memory, budget);
}
