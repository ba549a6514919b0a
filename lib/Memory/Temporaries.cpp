#include "Temporaries.h"

#include "Analysis/Escapes.h"
#include "mlir/Dialect/MemRef/Utils/MemRefUtils.h"
#include "mlir/Interfaces/CallInterfaces.h"

using namespace mlir;

void mask::freeTemporariesEarly(Operation *root) {
  SmallVector<Operation *> deallocs;
  SetVector<Value> returned;
  root->walk([&](Operation *op) {
    if (isa<CallOpInterface>(op))
      returned.insert_range(op->getResults());
    else if (hasSingleEffect<MemoryEffects::Free>(op) &&
             op->removeDiscardableAttr(kTemporaryAttr))
      deallocs.push_back(op);
  });
  if (deallocs.empty())
    return;
  EscapeAnalysis escapes(root);
  escapes.assumeNew(returned);

  // After each move, the ops of a block would be numbered anew.
  SmallVector<std::pair<Operation *, Operation *>> moves;
  for (Operation *dealloc : deallocs)
    if (Operation *last = escapes.findLastUse(dealloc->getOperand(0), dealloc))
      moves.emplace_back(dealloc, last);
  for (auto [dealloc, last] : moves)
    dealloc->moveAfter(last);
}

Operation *mask::findDeallocInBlock(Operation *alloc) {
  Operation *dealloc =
      memref::findDealloc(alloc->getResult(0)).value_or(nullptr);
  return dealloc && dealloc->getBlock() == alloc->getBlock() ? dealloc
                                                             : nullptr;
}
