#include "Versions.h"

#include "Mask/IR/MaskOps.h"
#include "Target/Thresholds.h"
#include "mlir/IR/Dominance.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"

#include <map>

using namespace mlir;
using namespace mlir::mask;

namespace {
/// The ops of one block that get a second version.
struct Stretch {
  SmallVector<Operation *> copied;
  /// Arithmetic between them, which can run before them all.
  SmallVector<Operation *> early;
};
} // namespace

static bool makesTile(Operation *op) {
  return llvm::any_of(op->getResultTypes(), llvm::IsaPred<TileType>);
}

/// `anchor` and all that uses it. A tile that enters or leaves a branch is not
/// fused, so the range also takes the tile ops just before.
static std::optional<Stretch> findRange(Operation *anchor, Value condition) {
  Block *block = anchor->getBlock();
  Operation *first = anchor;
  for (Operation *op = anchor->getPrevNode();
       op && op != condition.getDefiningOp() &&
       !isa<LoopLikeOpInterface>(anchor);
       op = op->getPrevNode()) {
    if (!isa<LoadOp, GatherOp, MapOp>(op) &&
        (op->getNumRegions() > 0 || !isMemoryEffectFree(op)))
      break;
    if (makesTile(op))
      first = op;
  }

  Stretch range;
  DenseSet<Operation *> inside;
  int64_t size = 0;
  Operation *last = anchor;
  for (Operation *op = first; op != last->getNextNode();
       op = op->getNextNode()) {
    if (op->getNumRegions() == 0 && isMemoryEffectFree(op) && !makesTile(op) &&
        !isa<UnrealizedConversionCastOp>(op) &&
        llvm::none_of(op->getOperands(), [&](Value operand) {
          return inside.contains(operand.getDefiningOp());
        })) {
      range.early.push_back(op);
      continue;
    }
    range.copied.push_back(op);
    inside.insert(op);
    op->walk([&](Operation *) { ++size; });
    if (size > kMostVersionedOps)
      return std::nullopt;
    for (OpOperand &use : op->getUses()) {
      Operation *user = block->findAncestorOpInBlock(*use.getOwner());
      // A branch would hide where memory comes from.
      if (!user || (user == &block->back() &&
                    isa<BaseMemRefType, BufferType>(use.get().getType())))
        return std::nullopt;
      if (user != &block->back() && last->isBeforeInBlock(user))
        last = user;
    }
  }
  return range;
}

static scf::IfOp split(const Stretch &range, Value condition) {
  Operation *first = range.copied.front();
  Operation *terminator = &first->getBlock()->back();
  DenseSet<Operation *> inside(llvm::from_range, range.copied);
  SetVector<Value> results;
  for (Value operand : terminator->getOperands())
    if (inside.contains(operand.getDefiningOp()))
      results.insert(operand);

  ImplicitLocOpBuilder b(first->getLoc(), first);
  auto branch =
      scf::IfOp::create(b, ValueRange(results.getArrayRef()).getTypes(),
                        condition, /*addThenBlock=*/true,
                        /*addElseBlock=*/true);
  IRMapping copies;
  b.setInsertionPointToEnd(branch.elseBlock());
  for (Operation *op : range.copied) {
    b.clone(*op, copies);
    op->moveBefore(branch.thenBlock(), branch.thenBlock()->end());
  }
  scf::YieldOp::create(b, llvm::map_to_vector(results, [&](Value result) {
                         return copies.lookup(result);
                       }));
  for (auto [result, chosen] : llvm::zip(results, branch.getResults()))
    terminator->replaceUsesOfWith(result, chosen);
  b.setInsertionPointToEnd(branch.thenBlock());
  scf::YieldOp::create(b, results.getArrayRef());
  return branch;
}

/// `op` and the ops around it that `condition` dominates, the outermost first.
static SmallVector<Operation *> findAnchors(Operation *op, Value condition) {
  SmallVector<Operation *> anchors{op};
  while (op->getParentRegion() != condition.getParentRegion())
    anchors.insert(anchors.begin(), op = op->getParentOp());
  return anchors;
}

static unsigned getDepth(Value value) {
  unsigned depth = 0;
  for (Region *region = value.getParentRegion(); region;
       region = region->getParentRegion())
    ++depth;
  return depth;
}

/// Adds a version for the first of `pending`, and for the others that it suits.
static scf::IfOp addVersion(ArrayRef<Guarded *> pending, MayCopy mayCopy,
                            DenseMap<Guarded *, int> &depths) {
  Guarded &lead = *pending.front();
  for (Operation *anchor : findAnchors(lead.op, lead.condition)) {
    std::optional<Stretch> range = findRange(anchor, lead.condition);
    if (!range || !anchor->getBlock()->mightHaveTerminator() ||
        !mayCopy(range->copied))
      continue;
    Operation *first = range->copied.front();
    for (Operation *op : range->early)
      op->moveBefore(first);
    DenseSet<Operation *> inside(llvm::from_range, range->copied);
    DominanceInfo dominance;
    SetVector<Value> conditions;
    for (Guarded *each : pending) {
      if (each->holds ||
          !inside.contains(first->getBlock()->findAncestorOpInBlock(*each->op)))
        continue;
      ++depths[each];
      each->holds = dominance.properlyDominates(each->condition, first);
      if (each->holds)
        conditions.insert(each->condition);
    }
    ImplicitLocOpBuilder b(first->getLoc(), first);
    Value all = conditions.front();
    for (Value condition : llvm::drop_begin(conditions))
      all = arith::AndIOp::create(b, all, condition);
    return split(*range, all);
  }
  return nullptr;
}

SmallVector<scf::IfOp> mask::addVersions(ArrayRef<Guarded *> requests,
                                         MayCopy mayCopy) {
  std::multimap<unsigned, Guarded *> outerFirst;
  // These make each value that a rewrite will need count as used by its op.
  SmallVector<Operation *> users;
  for (Guarded *each : requests) {
    each->holds = matchPattern(each->condition, m_One());
    if (matchPattern(each->condition, m_Constant()))
      continue;
    outerFirst.emplace(getDepth(each->condition), each);
  }
  if (outerFirst.empty())
    return {};
  for (Guarded *each : requests) {
    SmallVector<Value> values = each->needs;
    values.push_back(each->condition);
    OpBuilder b(each->op);
    b.setInsertionPointAfter(each->op);
    users.push_back(UnrealizedConversionCastOp::create(b, each->op->getLoc(),
                                                       b.getI1Type(), values));
  }

  auto all = llvm::to_vector(llvm::make_second_range(outerFirst));
  SmallVector<scf::IfOp> branches;
  DenseMap<Guarded *, int> depths;
  int tries = kMostVersionsInFunction;
  for (ArrayRef<Guarded *> rest = all; !rest.empty() && tries > 0;
       rest = rest.drop_front()) {
    if (rest.front()->holds || depths[rest.front()] >= kDeepestVersion)
      continue;
    --tries;
    if (scf::IfOp branch = addVersion(rest, mayCopy, depths))
      branches.push_back(branch);
  }
  for (Operation *user : users)
    user->erase();
  for (scf::IfOp branch : branches)
    branch.getElseRegion().walk([](UnrealizedConversionCastOp copy) {
      if (copy->use_empty())
        copy.erase();
    });
  return branches;
}
