#include "RowIdioms.h"

#include "Analysis/Aliasing.h"
#include "Mask/IR/Combiners.h"
#include "Mask/Target/Target.h"
#include "Support/InlineBody.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace mlir::mask;
using linalg::GenericOp;

static Value getOutput(GenericOp op) { return op.getDpsInits().back(); }

/// The last op before `op` that may write `memref`.
static Operation *findWriter(GenericOp op, Value memref) {
  for (Operation *each = op->getPrevNode(); each; each = each->getPrevNode())
    if (isa<linalg::LinalgOp>(each) && mayWrite(each, memref))
      return each;
  return nullptr;
}

static OpOperand *findInput(GenericOp op, Value element) {
  auto argument = dyn_cast<BlockArgument>(element);
  return argument && argument.getOwner() == op.getBody()
             ? op.getMatchingOpOperand(argument)
             : nullptr;
}

static bool isBelowMaximum(GenericOp op, Value element) {
  auto difference = element.getDefiningOp<arith::SubFOp>();
  OpOperand *x = difference ? findInput(op, difference.getLhs()) : nullptr;
  OpOperand *m = x ? findInput(op, difference.getRhs()) : nullptr;
  auto reduction =
      dyn_cast_if_present<GenericOp>(m ? findWriter(op, m->get()) : nullptr);
  if (!reduction || getOutput(reduction) != m->get() ||
      reduction->getNumOperands() != 2 ||
      reduction->getOperand(0) != x->get() ||
      findWriter(op, x->get()) != findWriter(reduction, x->get()))
    return false;
  Block &body = *reduction.getBody();
  Operation *maximum = matchCombiner(body, 1, 0);
  SmallVector<AffineMap> maps = reduction.getIndexingMapsArray();
  return isa_and_present<arith::MaximumFOp, arith::MaxNumFOp>(maximum) &&
         llvm::is_contained(maximum->getOperands(), body.getArgument(0)) &&
         maps[0] == op.getMatchingIndexingMap(x) &&
         maps[1] == op.getMatchingIndexingMap(m);
}

/// Moves the op that has just written the one input of `reduction` into it.
static void absorbWriter(GenericOp reduction) {
  if (reduction->getNumOperands() != 2 || reduction.getNumReductionLoops() == 0)
    return;
  Value input = reduction->getOperand(0);
  auto writer = dyn_cast_if_present<GenericOp>(findWriter(reduction, input));
  SmallVector<AffineMap> maps = reduction.getIndexingMapsArray();
  if (!writer || writer.getNumDpsInits() != 1 || getOutput(writer) != input ||
      writer.getNumReductionLoops() > 0 ||
      writer.getIndexingMapsArray().back() != maps[0])
    return;
  // Only the fill of the accumulator may be in the way.
  for (Operation *op = writer->getNextNode(); op != reduction;
       op = op->getNextNode())
    if (isa<linalg::LinalgOp>(op) &&
        !(isa<linalg::FillOp>(op) && op->getOperand(1) == getOutput(reduction)))
      return;

  SmallVector<AffineMap> all = writer.getIndexingMapsArray();
  all.push_back(maps[1]);
  OpBuilder b(reduction);
  auto both = GenericOp::create(
      b, reduction.getLoc(), writer.getDpsInputs(),
      ValueRange{input, getOutput(reduction)}, all,
      reduction.getIteratorTypesArray(),
      [&](OpBuilder &inner, Location loc, ValueRange elements) {
        Value value =
            inlineBody(inner, *writer.getBody(), elements.drop_back())[0];
        Value total = inlineBody(inner, *reduction.getBody(),
                                 {value, elements.back()})[0];
        linalg::YieldOp::create(inner, loc, ValueRange{value, total});
      });
  both->setDiscardableAttrs(reduction->getDiscardableAttrDictionary());
  writer.erase();
  reduction.erase();
}

void tiles::improveRows(Block &block) {
  for (GenericOp op : llvm::to_vector(block.getOps<GenericOp>())) {
    for (math::ExpOp exp : op.getBody()->getOps<math::ExpOp>())
      if (isBelowMaximum(op, exp.getOperand()))
        exp->setAttr(kNonPositiveAttr, UnitAttr::get(exp.getContext()));
    absorbWriter(op);
  }
}
