// Expects loops over large tiles. Leaves a call of the same work as linalg ops,
// which then get the schedules, the panels and the fusion of any others.
//
// The ops are in a function of their own so that its arguments can say what the
// test before the call has shown: that nothing written overlaps anything else.

#include "Dialects.h"
#include "MergedNest.h"
#include "RowIdioms.h"
#include "SizeLimit.h"
#include "Staging.h"

#include "Analysis/Aliasing.h"
#include "IR/Traps.h"
#include "Mask/Transforms/Passes.h"
#include "Support/Grids.h"
#include "Support/Internal.h"
#include "Support/RegisterTile.h"
#include "Support/Remarks.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Transforms/CSE.h"
#include "mlir/Transforms/RegionUtils.h"

namespace mlir::mask {
#define GEN_PASS_DEF_MERGETILELOOPSPASS
#include "Mask/Transforms/Passes.h.inc"
} // namespace mlir::mask

using namespace mlir;
using namespace mlir::mask;
using namespace mlir::mask::tiles;

/// Any other op on large tiles is one good loop nest as it is. So is the body
/// of a loop that gives a result, unless each of its trips has little to do.
/// But only a linalg op can take on the width of scalable vectors.
static bool isWorthMerging(Operation *nest, const SizeLimit &limit,
                           const Target &target) {
  int64_t size = 0;
  bool gains = false;
  nest->walk([&](Operation *op) {
    if (isa<ReduceOp, ContractOp>(op) && limit.touchesLarge(op))
      gains |= nest->getNumResults() == 0 ||
               (isa<ContractOp>(op) &&
                fitsRegisterTile(getDomainCapacities(op), kMostMergedProducts));
    gains |= target.usesScalableVectors() && isa<LoadOp, StoreOp>(op);
    return ++size > kMostMergedOps ? WalkResult::interrupt()
                                   : WalkResult::advance();
  });
  return gains && size <= kMostMergedOps;
}

static void addFunction(func::FuncOp function, Operation *user,
                        StringRef suffix, SymbolTable &symbols) {
  auto caller = user->getParentOfType<FunctionOpInterface>();
  function.setName((caller.getName() + suffix).str());
  makeInternal(function);
  symbols.insert(function, caller->getIterator());
}

/// Gives `region` arguments for what it uses from outside, and returns those
/// values. Splats and sizes are computed again, so that they stay known.
/// Upstream's function for this misses the uses in nested regions.
static SmallVector<Value> isolate(Region &region) {
  SmallVector<Value> arguments;
  for (int depth = kDeepestIndex;; --depth) {
    SetVector<Value> captured;
    getUsedValuesDefinedAbove(region, captured);
    if (captured.empty())
      return arguments;
    for (Value value : captured) {
      Operation *op = value.getDefiningOp();
      bool isCopied =
          depth > 0 && op && op->getNumResults() == 1 &&
          (isa<BroadcastOp, IotaOp, memref::DimOp>(op) ||
           (isa_and_present<arith::ArithDialect>(op->getDialect()) &&
            !mayTrap(op)));
      if (!isCopied && !llvm::is_contained(arguments, value)) {
        arguments.push_back(value);
        region.addArgument(value.getType(), value.getLoc());
      }
      Value inside =
          isCopied ? OpBuilder::atBlockBegin(&region.front())
                         .clone(*op)
                         ->getResult(0)
                   : Value(region.getArgument(llvm::find(arguments, value) -
                                              arguments.begin()));
      replaceAllUsesInRegionWith(value, inside, region);
    }
  }
}

/// Moves the ops of `region` to a function. Their storage then shares the stack
/// with that of the other version, rather than add to it.
static void outline(Region &region, SymbolTable &symbols) {
  IRRewriter b(region.getContext());
  Location loc = region.getLoc();
  SmallVector<Value> arguments = isolate(region);
  auto function = func::FuncOp::create(
      loc, "", b.getFunctionType(region.getArgumentTypes(), {}));
  addFunction(function, region.getParentOp(), ".tiles", symbols);
  function->setAttr(kRareAttr, b.getUnitAttr());
  for (unsigned k : llvm::seq<unsigned>(arguments.size()))
    if (isa<MemRefType>(arguments[k].getType()) &&
        llvm::none_of(arguments, [&](Value other) {
          return other != arguments[k] && isa<MemRefType>(other.getType()) &&
                 mayAlias(arguments[k], other);
        }))
      function.setArgAttr(k, kDistinctAttr, b.getUnitAttr());
  function.getBody().takeBody(region);
  Operation *yield = function.front().getTerminator();
  b.setInsertionPoint(yield);
  b.replaceOpWithNewOp<func::ReturnOp>(yield);
  b.createBlock(&region);
  func::CallOp::create(b, loc, function, arguments);
  scf::YieldOp::create(b, loc);
}

/// Calls `merged`, and returns the results of `nest`.
static SmallVector<Value> emitCall(MemoryBuilder &b, Operation *nest,
                                   const MergedNest &merged,
                                   func::FuncOp function) {
  SmallVector<Value> arguments = merged.arguments;
  DenseMap<Value, Value> storage;
  for (unsigned k : merged.staged) {
    Value value = arguments[k];
    arguments[k] = storage[value] = value.getDefiningOp() == nest
                                        ? b.allocateFor(value.getType())
                                        : b.stage(value);
  }
  func::CallOp::create(b, function, arguments);
  SmallVector<Value> results;
  for (auto [result, shape] : llvm::zip(nest->getResults(), merged.shapes)) {
    auto type = dyn_cast<TileType>(result.getType());
    results.push_back(
        type ? b.loadWhole(type, storage[result], shape)
             : memref::LoadOp::create(b, storage[result], ValueRange()));
  }
  return results;
}

static bool merge(Operation *nest, SymbolTable &symbols) {
  std::optional<MergedNest> merged = mergeNest(nest);
  if (!merged || matchPattern(merged->condition, m_Zero()))
    return false;
  func::FuncOp function = merged->function.release();
  addFunction(function, nest, ".merged", symbols);

  MemoryBuilder b(nest->getLoc(), nest);
  Value condition = merged->condition;
  for (auto [k, argument] : llvm::enumerate(merged->arguments)) {
    if (merged->written.contains(argument) || merged->staged.contains(k))
      function.setArgAttr(k, kDistinctAttr, b.getUnitAttr());
    for (Value other : merged->arguments)
      if (merged->written.contains(argument) && other != argument &&
          isa<MemRefType>(other.getType()) && mayAlias(argument, other))
        condition = b.both(condition, areApart(b, argument, other));
  }
  IRRewriter rewriter(function);
  DominanceInfo dominance;
  eliminateCommonSubExpressions(rewriter, dominance, function);
  improveRows(function.front());

  auto branch = scf::IfOp::create(b, nest->getResultTypes(), condition,
                                  /*addThenBlock=*/true, /*addElseBlock=*/true);
  nest->replaceAllUsesWith(branch);
  b.setInsertionPointToEnd(branch.thenBlock());
  scf::YieldOp::create(b, emitCall(b, nest, *merged, function));
  nest->moveBefore(branch.elseBlock(), branch.elseBlock()->end());
  b.setInsertionPointToEnd(branch.elseBlock());
  scf::YieldOp::create(b, nest->getResults());

  if (nest->getNumResults() == 0)
    outline(branch.getElseRegion(), symbols);

  auto lock = lockRemarks();
  remark::passed(nest->getLoc(), getRemarkOptions("Merge"))
      << "the loops become linalg ops, where the sizes agree and no arrays "
         "overlap";
  return true;
}

namespace {
struct MergeTileLoops : mask::impl::MergeTileLoopsPassBase<MergeTileLoops> {
  using Base::Base;

  void getDependentDialects(DialectRegistry &registry) const override {
    Base::getDependentDialects(registry);
    registry.insert<LLVM::LLVMDialect>();
  }

  void runOnOperation() override {
    FailureOr<Target> target = Target::get(getOperation());
    if (failed(target))
      return signalPassFailure();
    SizeLimit limit(getOperation(), *target, maxVectors);
    SymbolTableCollection symbols;
    for (FunctionOpInterface function : prepareFunctions(getOperation())) {
      if (!isa<ModuleOp>(function->getParentOp()))
        continue;
      Operation *last = nullptr;
      for (Operation *op : getOwnOps(function))
        if ((isa<scf::ForOp>(op) || isGrid(op)) &&
            !(last && last->isAncestor(op)) &&
            isWorthMerging(op, limit, *target) &&
            merge(op, symbols.getSymbolTable(function->getParentOp())))
          last = op;
    }
  }
};
} // namespace
