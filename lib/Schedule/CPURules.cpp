#include "CPURules.h"

#include "Contraction.h"
#include "RowFusion.h"
#include "ScheduleAttr.h"
#include "Support/TensorOps.h"
#include "Variants.h"

using namespace mlir;
using namespace mlir::mask;

llvm::Expected<std::unique_ptr<Statement>>
CPURules::buildOrExplain(linalg::LinalgOp op) const {
  auto schedules = op->getAttrOfType<ArrayAttr>(kScheduleAttr);
  if (schedules && schedules.empty())
    return llvm::createStringError("its schedule is empty");
  llvm::Expected<std::unique_ptr<Statement>> statement = Statement::build(op);
  if (statement && !chooseLaneLoop(**statement, target))
    return llvm::createStringError(
        "its reduction must keep its order, and it has no parallel loop");
  return statement;
}

std::unique_ptr<Statement> CPURules::build(linalg::LinalgOp op) const {
  auto statement = llvm::expectedToOptional(buildOrExplain(op));
  return statement ? std::move(*statement) : nullptr;
}

bool CPURules::takesEpilogue(Statement &root) const {
  // A variant has other loops than the epilogue, and gains more.
  return !hasVariants(root);
}

/// Whether the statement's own best schedule also has rows outside its lanes.
bool CPURules::worksByRows(Statement &statement, unsigned shared) const {
  linalg::LinalgOp op = statement.op;
  if (!followsRows(statement, shared) || op->hasAttr(kTileSizesAttr) ||
      isScheduledAlone(op) || matchContraction(statement))
    return false;
  return statement.getNumLoops() == shared ||
         chooseLaneLoop(statement, target) == statement.getNumLoops() - 1;
}
