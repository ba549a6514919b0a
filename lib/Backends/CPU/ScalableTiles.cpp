#include "ScalableTiles.h"

#include "Analysis/Domain.h"
#include "Analysis/Reduction.h"
#include "Analysis/Scales.h"
#include "Mask/IR/MaskOps.h"
#include "Support/VectorizeRegion.h"
#include "Target/Thresholds.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/ADT/EquivalenceClasses.h"

using namespace mlir;
using namespace mlir::mask;

/// Whether `lowerScalable` takes `op`.
static bool isSupported(Operation *op, const Target &target) {
  if (auto reduce = dyn_cast<ReduceOp>(op)) {
    if (matchReductions(op).size() != 1 ||
        !llvm::equal(reduce.getDimensions(),
                     ArrayRef<int64_t>(reduce.getTileType().getRank() - 1)))
      return false;
  } else if (!isa<LoadOp, StoreOp, GatherOp, MapOp, ContractOp, BroadcastOp,
                  TransposeOp, IotaOp, PadOp, NarrowOp>(op) ||
             !getCombinedDims(op).empty()) {
    return false;
  }
  return llvm::all_of(op->getRegions(), [&](Region &region) {
    return hasVectorForm(region.front()) &&
           !region
                .walk([&](Operation *scalar) {
                  return WalkResult(success(hasScalableForm(scalar, target)));
                })
                .wasInterrupted();
  });
}

namespace {
class ClassFinder {
public:
  ClassFinder(const ExtentAnalysis &extents, const Target &target)
      : extents(extents), target(target) {}

  void visit(Operation *op);
  DenseMap<Value, VectorType> finish();

private:
  static bool isTile(Value value) { return isa<TileType>(value.getType()); }
  /// Has the class of `tile` take `scale`. Two different ones, or 0, rule it
  /// out.
  void require(Value tile, int64_t scale) {
    if (isTile(tile))
      needs.emplace_back(*classes.findLeader(classes.insert(tile)), scale);
  }
  void join(ValueRange lhs, ValueRange rhs) {
    for (auto [left, right] : llvm::zip_equal(lhs, rhs))
      if (isTile(left))
        classes.unionSets(left, right);
  }
  void visitTileOp(Operation *op);

  const ExtentAnalysis &extents;
  const Target &target;
  llvm::EquivalenceClasses<Value> classes;
  SmallVector<std::pair<Value, int64_t>> needs;
};
} // namespace

void ClassFinder::visitTileOp(Operation *op) {
  SmallVector<Extent> domain = extents.getDomain(op);
  auto last = static_cast<int64_t>(domain.size()) - 1;
  SmallVector<Value> alongLanes;
  bool isLanewise = isSupported(op, target);
  auto place = [&](Value tile, ArrayRef<int64_t> dims) {
    if (!dims.empty() && dims.back() == last)
      return alongLanes.push_back(tile);
    require(tile, 0);
    isLanewise &= !llvm::is_contained(dims, last);
  };
  for (OpOperand &operand : op->getOpOperands())
    if (isTile(operand.get()))
      place(operand.get(), getDomainDims(operand));
  for (OpResult result : op->getResults())
    if (isTile(result))
      place(result, getDomainDims(result));

  for (Value tile : alongLanes) {
    join(tile, alongLanes.front());
    if (!isLanewise ||
        !hasScalableForm(getElementTypeOf(tile.getType()), target))
      require(tile, 0);
    else if (isa<StoreOp, ReduceOp>(op))
      require(tile, findScale(domain.back()));
  }
}

void ClassFinder::visit(Operation *op) {
  if (hasDomain(op))
    return visitTileOp(op);
  if (auto loop = dyn_cast<scf::ForOp>(op)) {
    join(loop.getResults(), loop.getInitArgs());
    join(loop.getResults(), loop.getRegionIterArgs());
  } else if (isa<scf::YieldOp>(op) &&
             isa<scf::ForOp, scf::IfOp>(op->getParentOp())) {
    join(op->getParentOp()->getResults(), op->getOperands());
  } else if (!isa<scf::IfOp, ValidDimOp>(op)) {
    for (Value value : llvm::concat<Value>(op->getOperands(), op->getResults()))
      require(value, 0);
    for (Region &region : op->getRegions())
      for (Block &block : region)
        for (Value argument : block.getArguments())
          require(argument, 0);
  }
}

/// MLIR 22 folds ops on a `vector<[1]xT>` as if it had one element, and LLVM
/// takes only powers of two. Predicates keep the extra lanes idle.
static int64_t getLanes(int64_t scale) {
  return static_cast<int64_t>(llvm::PowerOf2Ceil(std::max<int64_t>(scale, 2)));
}

DenseMap<Value, VectorType> ClassFinder::finish() {
  DenseMap<Value, int64_t> scales;
  for (auto [tile, scale] : needs) {
    int64_t &own =
        scales.try_emplace(classes.getLeaderValue(tile), scale).first->second;
    own = own == scale ? scale : 0;
  }
  DenseMap<Value, VectorType> types;
  for (auto [leader, scale] : scales)
    if (scale > 0 && scale <= kMaxRegisterTileElements)
      for (Value tile : classes.members(leader))
        types[tile] =
            VectorType::get(getLanes(scale), getElementTypeOf(tile.getType()),
                            /*scalableDims=*/true);
  return types;
}

DenseMap<Value, VectorType>
mask::findScalableTiles(Operation *root, const ExtentAnalysis &extents,
                        const Target &target) {
  if (!target.hasScalableVectors() || !usesScales(root))
    return DenseMap<Value, VectorType>();
  ClassFinder finder(extents, target);
  root->walk([&](Operation *op) { finder.visit(op); });
  return finder.finish();
}
