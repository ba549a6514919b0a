#include "FusionPlan.h"

#include "Analysis/Aliasing.h"
#include "Analysis/Consecutive.h"
#include "Target/Thresholds.h"

using namespace mlir;
using namespace mlir::mask;
using namespace mlir::mask::tiles;

/// The unmasked store in the same block that alone needs the elements of `op`.
static StoreOp getOnlyStore(Operation *op) {
  if (!isa<ReduceOp, ContractOp>(op) || op->getNumResults() != 1)
    return nullptr;
  auto users = llvm::make_filter_range(
      op->getUsers(), [](Operation *user) { return !isa<ValidDimOp>(user); });
  auto store = llvm::hasSingleElement(users) ? dyn_cast<StoreOp>(*users.begin())
                                             : nullptr;
  return store && !store.getMask() && store->getBlock() == op->getBlock()
             ? store
             : nullptr;
}

FusionPlan::FusionPlan(const SetVector<Operation *> &ops) {
  for (Operation *op : llvm::reverse(ops)) {
    if (StoreOp store = getOnlyStore(op); store && ops.contains(store))
      sinks[op] = store;
    Readers found;
    for (OpOperand &use : op->getUses()) {
      if (ops.contains(use.getOwner()))
        addReaders(use, found);
      else if (!isa<ValidDimOp>(use.getOwner()))
        loadedWhole.insert(op);
    }
    if ((isa<LoadOp>(op) || !loadedWhole.contains(op)) && canFuse(op, found))
      readers[op] = std::move(found);
  }
}

bool FusionPlan::isRead(Operation *op) const {
  return loadedWhole.contains(op) || !readers.at(op).empty();
}

void FusionPlan::addReaders(OpOperand &use, Readers &found) const {
  auto add = [&](const Reader &reader) {
    // Diamonds reconverge at once, so the last reader is the one to compare.
    if (found.empty() || !found.back().isSameAs(reader)) {
      found.push_back(reader);
      return;
    }
    found.back().repeats |= reader.repeats;
    found.back().depth = std::max(found.back().depth, reader.depth);
  };
  Operation *user = use.getOwner();
  if (!isa<TileType>(use.get().getType()))
    return;
  Dims dims = isa<ReshapeOp>(user)
                  ? getIdentityDims(getShapeOf(use.get().getType()).size())
                  : getDomainDims(use);
  auto fused = readers.find(user);
  if (fused == readers.end()) {
    bool isInput = llvm::is_contained(getTileInputs(user), &use);
    add({sinks.lookup_or(user, user), isInput ? user : nullptr, dims});
    return;
  }
  for (Reader reader : fused->second) {
    reader.repeats |= dims.size() < reader.loops.size();
    reader.loops = pick(reader.loops, dims);
    reader.pad = isa<PadOp>(user) ? user : reader.pad;
    ++reader.depth;
    add(reader);
  }
}

/// A contraction reads each element many times. But it computes the operand
/// that runs along its lanes only once: into a panel, or for a few rows in
/// registers.
bool FusionPlan::suitsContraction(Operation *op, const Reader &reader) {
  auto contract = dyn_cast_or_null<ContractOp>(reader.root);
  if (!contract)
    return true;
  Dims kept = getResultDims(contract->getOpResult(0));
  auto map = dyn_cast<MapOp>(op);
  return (isa<BroadcastOp>(op) || (map && isCheap(*map.getBody()))) &&
         (kept.empty() || llvm::is_contained(reader.loops, kept.back()));
}

bool FusionPlan::canFuse(Operation *op, const Readers &found) {
  auto all = [&](auto &&holds) { return llvm::all_of(found, holds); };
  if (auto load = dyn_cast<LoadOp>(op))
    return all([&](const Reader &reader) {
      return !mayWriteBetween(op, reader.position, load.getSource());
    });

  if (!all([](const Reader &reader) { return reader.depth < kLongestChain; }))
    return false;
  if (isa<TransposeOp, NarrowOp>(op))
    return true;
  if (!all([&](const Reader &reader) { return suitsContraction(op, reader); }))
    return false;
  if (isa<BroadcastOp, IotaOp>(op))
    return true;
  // In storage, nothing would show that a gather at these indices reads rows. A
  // nest computes each op in one way only.
  DenseSet<Operation *> nests;
  if (isa<MapOp>(op) && op->getNumResults() == 1 &&
      isConsecutive(op->getResult(0)) && all([&](const Reader &reader) {
        return nests.insert(reader.position).second;
      }))
    return true;

  // The rest costs time, so it must run once for each element.
  if (!isa<MapOp, PadOp, GatherOp>(op) || found.size() > 1)
    return false;
  auto gather = dyn_cast<GatherOp>(op);
  return all([&](const Reader &reader) {
    if ((reader.repeats && !isa_and_nonnull<ContractOp>(reader.root)) ||
        reader.position->getBlock() != op->getBlock())
      return false;
    return !gather ||
           !(mayWriteBetween(op, reader.position, gather.getSource()) ||
             mayWrite(reader.position, gather.getSource()));
  });
}
