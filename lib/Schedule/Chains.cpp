#include "Chains.h"

#include "Analysis/Aliasing.h"
#include "Contraction.h"
#include "Mask/IR/MaskDialect.h"
#include "Support/TensorOps.h"
#include "Uses.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"

using namespace mlir;
using namespace mlir::mask;

ChainFinder::ChainFinder(const FusionPlan &plan) {
  for (const FusionGroup &group : plan.getGroups())
    for (Statement *statement : group.statements)
      places[statement->op] = {statement, &group};
}

/// Whether each operand of `statement` has a slice for one block of its first
/// `shared` loops, and no attribute numbers its loops.
static bool canBlock(Statement &statement, unsigned shared) {
  linalg::LinalgOp op = statement.op;
  if (statement.getNumLoops() < shared || op->hasAttr(kScheduleAttr) ||
      op->hasAttr(kTileSizesAttr) ||
      op->hasAttrOfType<ArrayAttr>(kStrategyAttr))
    return false;
  for (unsigned loop : llvm::seq(shared)) {
    for (OpOperand &operand : op->getOpOperands()) {
      AffineMap map = op.getMatchingIndexingMap(&operand);
      auto moved =
          llvm::filter_to_vector(map.getResults(), [&](AffineExpr subscript) {
            return subscript.isFunctionOfDim(loop);
          });
      if (moved.empty() ? op.isDpsInit(&operand)
                        : moved.size() > 1 || !isa<AffineDimExpr>(moved[0]))
        return false;
    }
  }
  return true;
}

/// Whether it matters if `op` runs before or after `members`.
static bool dependsOn(Operation *op, ArrayRef<Statement *> members) {
  return !canPass(*op) && llvm::any_of(getUses(members), [&](const Use &use) {
    return use.output ? mayAccess(op, use.getMemory())
                      : mayWrite(op, use.getMemory());
  });
}

FusionGroup ChainFinder::follow(Statement &root, unsigned shared) const {
  if (!places.contains(root.op) || !canBlock(root, shared))
    return {};
  SmallVector<Statement *> members{&root};
  Statement *last = nullptr;
  Operation *next = root.op->getNextNode();
  for (int left = kChainReach; next && left > 0 && members.back() != last;
       next = next->getNextNode(), --left) {
    if (!dependsOn(next, members))
      continue;
    Statement *statement = places.lookup(next).first;
    if (!statement || (last && statement != last) ||
        members.size() == kLargestGroup || !canBlock(*statement, shared) ||
        !canInterleave(statement, members, shared))
      break;
    members.push_back(statement);
    if (matchContraction(*statement))
      last = statement->epilogue ? statement->epilogue : statement;
  }
  SetVector<linalg::FillOp> fills;
  for (Statement *member : members)
    fills.insert_range(places.at(member->op).second->fills);
  return {members, llvm::to_vector(fills), shared};
}

void ChainFinder::take(const FusionGroup &chain) {
  for (Operation *op = chain.statements.front()->op;
       op != chain.statements.back()->op->getNextNode(); op = op->getNextNode())
    places.erase(op);
}

bool mask::isOwnedBy(Value memory, ArrayRef<Operation *> ops) {
  return isa_and_present<memref::AllocOp, gpu::AllocOp>(
             memory.getDefiningOp()) &&
         cast<MemRefType>(memory.getType()).getLayout().isIdentity() &&
         llvm::all_of(memory.getUsers(), [&](Operation *user) {
           // The body of a statement is in no op.
           return isa<memref::DeallocOp, gpu::DeallocOp>(user) ||
                  !user->getParentOp() || llvm::is_contained(ops, user);
         });
}
