#include "Accumulation.h"
#include "Nest.h"

#include "Analysis/Reduction.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::mask;
using namespace mlir::mask::tiles;

std::optional<Accumulation> tiles::findAccumulation(Value value) {
  Accumulation found{nullptr, nullptr, {}};
  Value carried;
  while (auto loop = value.getDefiningOp<scf::ForOp>()) {
    OpOperand *init = loop.getTiedLoopInit(cast<OpResult>(value));
    if (carried && init->get() != carried)
      return std::nullopt;
    found.init = found.init ? found.init : init->get();
    found.carriers.push_back(loop.getInductionVar());
    BlockArgument argument = loop.getTiedLoopRegionIterArg(init);
    carried = argument;
    value = loop.getTiedLoopYieldedValue(argument)->get();
  }
  found.op = value.getDefiningOp();
  auto reduce = dyn_cast_if_present<ReduceOp>(found.op);
  auto contract = dyn_cast_if_present<ContractOp>(found.op);
  if (reduce ? reduce.getNumResults() != 1 || reduce.getMask() ||
                   matchReductions(reduce).empty()
             : !contract || contract.getOrdered())
    return std::nullopt;
  Value init = getInits(found.op)[0].get();
  found.init = found.init ? found.init : init;
  return carried && init != carried ? std::nullopt : std::optional(found);
}
