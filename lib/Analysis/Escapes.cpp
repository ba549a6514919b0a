#include "Escapes.h"

#include "Mask/IR/MaskOps.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::mask;

EscapeAnalysis::Values EscapeAnalysis::getAliases(Value memory) const {
  Values aliases = flow.resolve(memory);
  SmallVector<Value> pending(aliases.begin(), aliases.end());
  // Upstream does not follow the cast by which complex numbers become pairs.
  while (!pending.empty())
    for (Operation *user : pending.pop_back_val().getUsers())
      if (isa<UnrealizedConversionCastOp>(user))
        for (Value result : user->getResults())
          for (Value alias : flow.resolve(result))
            if (isa<BaseMemRefType>(alias.getType()) &&
                aliases.insert(alias).second)
              pending.push_back(alias);
  return aliases;
}

bool EscapeAnalysis::hasUse(Value memory,
                            function_ref<bool(OpOperand &)> isSought) const {
  return llvm::any_of(getAliases(memory), [&](Value alias) {
    return llvm::any_of(alias.getUses(), isSought);
  });
}

bool EscapeAnalysis::isReturned(Value memory) const {
  return hasUse(memory, [](OpOperand &use) {
    return isa<func::ReturnOp>(use.getOwner());
  });
}

bool EscapeAnalysis::leavesBlock(Value memory) const {
  Block *block = memory.getParentBlock();
  return hasUse(memory, [&](OpOperand &use) {
    Operation *user = block->findAncestorOpInBlock(*use.getOwner());
    // The flow of views does not follow a buffer into a tensor.
    return !user || user->hasTrait<OpTrait::IsTerminator>() ||
           isa<bufferization::ToTensorOp>(use.getOwner());
  });
}

bool EscapeAnalysis::isCarried(Value memory) const {
  // Such a block's storage ends with it, wherever a view of it goes.
  Block *block = memory.getParentBlock();
  if (block->isEntryBlock() &&
      block->getParentOp()->hasTrait<OpTrait::AutomaticAllocationScope>())
    return false;
  return llvm::any_of(getAliases(memory), [&](Value alias) {
    return isa<BlockArgument>(alias) &&
           alias.getParentRegion()->getParentOp()->isAncestor(
               memory.getDefiningOp());
  });
}

bool EscapeAnalysis::isCaptured(Value memory) const {
  auto isResultOfCall = [&](Value alias) {
    return alias != memory && alias.getDefiningOp<CallOpInterface>();
  };
  return llvm::any_of(getAliases(memory), isResultOfCall) ||
         hasUse(memory, [](OpOperand &use) {
           Operation *user = use.getOwner();
           return (isa<memref::StoreOp>(user) && use.getOperandNumber() == 0) ||
                  !user->isRegistered() ||
                  isa<memref::ExtractAlignedPointerAsIndexOp,
                      UnrealizedConversionCastOp>(user);
         });
}

bool EscapeAnalysis::isPassedToCall(Value memory) const {
  return hasUse(memory, [](OpOperand &use) {
    return isa<CallOpInterface>(use.getOwner());
  });
}

Operation *EscapeAnalysis::findLastUse(Value memory, Operation *end) const {
  Operation *last = memory.getDefiningOp();
  if (!last || last->getBlock() != end->getBlock())
    return nullptr;
  // What is computed from an address may lead to the memory too.
  SetVector<Operation *> addressing;
  auto note = [&](Operation *owner, bool hasAddress) {
    Operation *user = end->getBlock()->findAncestorOpInBlock(*owner);
    if (!user || end->isBeforeInBlock(user))
      return true;
    if (!hasSingleEffect<MemoryEffects::Free>(owner) &&
        last->isBeforeInBlock(user))
      last = user;
    if (hasAddress)
      addressing.insert(user);
    return false;
  };
  if (hasUse(memory, [&](OpOperand &use) {
        return note(use.getOwner(), isa<memref::ExtractAlignedPointerAsIndexOp>(
                                        use.getOwner()));
      }))
    return nullptr;
  for (size_t done = 0; done < addressing.size();)
    for (Operation *user : addressing[done++]->getUsers())
      if (note(user, /*hasAddress=*/true))
        return nullptr;
  return last;
}

/// Lists `op` after its users, if all of those just write through it.
static bool collectWrites(Operation *op, SmallVectorImpl<Operation *> &ops) {
  for (OpOperand &use : op->getUses()) {
    Operation *user = use.getOwner();
    bool isWrite = isa<StoreOp, ScatterOp>(user) ||
                   (isa<memref::StoreOp>(user) && use.getOperandNumber() == 1);
    if (!(isWrite || isa<memref::SubViewOp, memref::CastOp>(user)) ||
        !collectWrites(user, ops))
      return false;
  }
  ops.push_back(op);
  return true;
}

void mask::eraseUnreadStorage(Operation *root) {
  SmallVector<Operation *> dead;
  root->walk([&](memref::AllocaOp alloca) {
    size_t known = dead.size();
    if (!collectWrites(alloca, dead))
      dead.truncate(known);
  });
  for (Operation *op : dead)
    op->erase();
}
