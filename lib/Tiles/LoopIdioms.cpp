#include "LoopIdioms.h"
#include "Dialects.h"
#include "Memory.h"

#include "Support/Hoister.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"

using namespace mlir;
using namespace mlir::mask;
using namespace mlir::mask::tiles;
using arith::CmpIPredicate;

static void countInIndex(scf::ForOp loop) {
  Value counter = loop.getInductionVar();
  Type type = counter.getType();
  if (!type.isInteger() || type.getIntOrFloatBitWidth() > 64)
    return;
  ImplicitLocOpBuilder b(loop.getLoc(), loop);
  // By way of 64 bits, or upstream would drop a cast there and back.
  for (OpOperand &bound : loop->getOpOperands().take_front(3)) {
    Value wide = bound.get();
    if (!type.isInteger(64))
      wide = b.createOrFold<arith::ExtSIOp>(b.getI64Type(), wide);
    bound.set(b.createOrFold<arith::IndexCastOp>(b.getIndexType(), wide));
  }
  b.setInsertionPointToStart(loop.getBody());
  counter.setType(b.getIndexType());
  auto narrow = arith::IndexCastOp::create(b, type, counter);
  counter.replaceAllUsesExcept(narrow, narrow);
}

/// What each trip adds to every lane of `carried`, if that is all it does.
static Value findAdvance(scf::ForOp loop, BlockArgument carried) {
  auto map =
      loop.getTiedLoopYieldedValue(carried)->get().getDefiningOp<MapOp>();
  if (!map || map.getNumResults() != 1 || map.getInputs().size() != 1 ||
      map.getInputs()[0] != carried ||
      !loop.getTiedLoopResult(loop.getTiedLoopInit(carried)).use_empty())
    return nullptr;
  Block &body = *map.getBody();
  auto sum = body.getTerminator()->getOperand(0).getDefiningOp<arith::AddIOp>();
  if (!sum || !llvm::is_contained(sum->getOperands(), body.getArgument(0)))
    return nullptr;
  Value step = sum->getOperand(sum.getLhs() == body.getArgument(0) ? 1 : 0);
  step = Hoister(loop->getParentOfType<FunctionOpInterface>()).hoist(step);
  return isDefinedIn(step, loop) ? nullptr : step;
}

static void computeFromCounter(scf::ForOp loop, BlockArgument carried) {
  Value step = findAdvance(loop, carried);
  if (!step)
    return;
  auto b = ImplicitLocOpBuilder::atBlockBegin(loop.getLoc(), loop.getBody());
  Value trips = b.createOrFold<arith::DivUIOp>(
      b.createOrFold<arith::SubIOp>(loop.getInductionVar(),
                                    loop.getLowerBound()),
      loop.getStep());
  Value distance = arith::MulIOp::create(
      b, getValueOrCreateCastToIndexLike(b, b.getLoc(), step.getType(), trips),
      step);
  auto moved =
      MapOp::create(b, step.getType(), loop.getTiedLoopInit(carried)->get(),
                    [&](OpBuilder &inner, Location loc, ValueRange lanes) {
                      Value sum =
                          arith::AddIOp::create(inner, loc, lanes[0], distance);
                      YieldOp::create(inner, loc, sum);
                    });
  carried.replaceAllUsesWith(moved.getResult(0));
  loop.getTiedLoopYieldedValue(carried)->set(carried);
}

/// The condition under which `op` yields anything but what its outputs hold.
static arith::CmpIOp findGuard(linalg::GenericOp op) {
  llvm::SmallSetVector<Value, 2> conditions;
  for (auto [yielded, old] :
       llvm::zip(op.getBody()->getTerminator()->getOperands(),
                 op.getRegionOutputArgs())) {
    Operation *choice = yielded.getDefiningOp();
    auto branch = dyn_cast_if_present<scf::IfOp>(choice);
    Value other = branch ? branch.elseYield().getOperand(
                               cast<OpResult>(yielded).getResultNumber())
                  : isa_and_present<arith::SelectOp>(choice)
                      ? choice->getOperand(2)
                      : nullptr;
    if (other != old)
      return nullptr;
    conditions.insert(choice->getOperand(0));
  }
  return conditions.size() == 1 ? conditions[0].getDefiningOp<arith::CmpIOp>()
                                : nullptr;
}

static void cutToGuard(linalg::GenericOp op) {
  arith::CmpIOp guard = op.hasPureBufferSemantics() ? findGuard(op) : nullptr;
  if (!guard || !linalg::LinalgOp(op).hasOnlyProjectedPermutations() ||
      !llvm::all_of(*op.getBody(),
                    [](Operation &each) { return isMemoryEffectFree(&each); }))
    return;
  CmpIPredicate kind = guard.getPredicate();
  bool isTurned = kind == CmpIPredicate::sgt || kind == CmpIPredicate::ugt;
  auto position = guard->getOperand(isTurned).getDefiningOp<linalg::IndexOp>();
  Value bound = guard->getOperand(!isTurned);
  bool isUnsigned = kind == CmpIPredicate::ult || kind == CmpIPredicate::ugt;
  if (!position || position->getParentOp() != op || isDefinedIn(bound, op) ||
      !(isTurned || isUnsigned || kind == CmpIPredicate::slt) ||
      llvm::any_of(op->getOperandTypes(), [](Type type) {
        auto memref = dyn_cast<MemRefType>(type);
        return memref && !memref.isStrided();
      }))
    return;

  MemoryBuilder b(op.getLoc(), op);
  AffineExpr loop = b.getAffineDimExpr(position.getDim());
  Value length;
  for (OpOperand &operand : op->getOpOperands()) {
    AffineMap map = op.getMatchingIndexingMap(&operand);
    std::optional<unsigned> dim = map.getResultPosition(loop);
    if (!dim)
      continue;
    SmallVector<OpFoldResult> sizes =
        memref::getMixedSizes(b, b.getLoc(), operand.get());
    if (Value whole = b.createOrFold<memref::DimOp>(operand.get(), *dim);
        !length)
      length = isUnsigned ? b.createOrFold<arith::MinUIOp>(bound, whole)
                          : b.clamp(bound, whole);
    sizes[*dim] = length;
    SmallVector<OpFoldResult> zeros(sizes.size(), b.getIndexAttr(0));
    SmallVector<OpFoldResult> ones(sizes.size(), b.getIndexAttr(1));
    operand.set(
        memref::SubViewOp::create(b, operand.get(), zeros, sizes, ones));
  }
  guard.replaceAllUsesWith(b.boolean(true));
}

void tiles::simplifyLoops(FunctionOpInterface function) {
  for (Operation *op : getOwnOps(function)) {
    if (auto generic = dyn_cast<linalg::GenericOp>(op))
      cutToGuard(generic);
    auto loop = dyn_cast<scf::ForOp>(op);
    auto accesses = [](MaskableOpInterface) { return WalkResult::interrupt(); };
    if (!loop || loop.getUnsignedCmp() || !loop.walk(accesses).wasInterrupted())
      continue;
    countInIndex(loop);
    for (BlockArgument carried : loop.getRegionIterArgs())
      computeFromCounter(loop, carried);
  }
}
