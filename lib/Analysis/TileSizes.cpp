// Each op ties some dimensions of its values together. A size flows along a tie
// in any direction, so one analysis serves as the forward and the backward one.

#include "Mask/Analysis/TileSizes.h"

#include "Mask/IR/MaskOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::mask;

TileSize TileSize::join(TileSize other) const {
  if (value == 0)
    return other;
  return other.value == 0 || other.value == value ? *this : TileSize(kConflict);
}

TileSize TileSize::scale(int64_t numerator, int64_t denominator) const {
  if (value <= 0)
    return *this;
  if (numerator > kMaxElements / value || value * numerator % denominator != 0)
    return {};
  return TileSize(value * numerator / denominator);
}

void TileSize::print(raw_ostream &os) const {
  if (value > 0)
    os << value;
  else
    os << (value == kConflict ? '!' : '?');
}

namespace {

/// One dimension of a tensor, each of whose elements stands for `weight`.
struct Dim {
  Value tensor;
  int64_t index;
  int64_t weight = 1;
};

/// Dimensions whose weighted sizes are equal, and equal to `seed`.
struct Tie {
  SmallVector<Dim> dims;
  TileSize seed;

  void add(Value tensor, int64_t index, int64_t weight = 1) {
    if (isa<RankedTensorType>(tensor.getType()) &&
        !tensor.getDefiningOp<tensor::EmptyOp>())
      dims.push_back({tensor, index, weight});
  }
};

struct DimSizes : AnalysisState {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(DimSizes)

  explicit DimSizes(Value tensor)
      : AnalysisState(tensor), sizes(getShapeOf(tensor.getType()).size()) {}

  void print(raw_ostream &os) const override {
    llvm::interleaveComma(sizes, os, [&](TileSize size) { size.print(os); });
  }

  SmallVector<TileSize> sizes;
};

struct Propagation : DataFlowAnalysis {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(Propagation)

  using DataFlowAnalysis::DataFlowAnalysis;
  LogicalResult initialize(Operation *root) override;
  LogicalResult visit(ProgramPoint *point) override;
};

} // namespace

/// Ties each dimension of the tensors among `values`, which have one rank.
static SmallVector<Tie> tieElementwise(ArrayRef<Value> values) {
  SmallVector<Tie> ties;
  for (Value value : values) {
    if (auto type = dyn_cast<RankedTensorType>(value.getType())) {
      ties.resize(type.getRank());
      for (auto [dim, tie] : llvm::enumerate(ties))
        tie.add(value, dim);
    }
  }
  return ties;
}

/// One tie for each loop of a linalg op or a `mask.inner_tiled`.
static SmallVector<Tie> tieLoops(Operation *op) {
  auto innerTiled = dyn_cast<InnerTiledOp>(op);
  SmallVector<AffineMap> maps =
      innerTiled ? innerTiled.getFullMaps()
                 : cast<linalg::LinalgOp>(op).getIndexingMapsArray();
  if (maps.empty())
    return {};
  SmallVector<Tie> ties(maps.front().getNumDims());
  auto add = [&](ValueRange values, ArrayRef<AffineMap> valueMaps) {
    for (auto [value, map] : llvm::zip_equal(values, valueMaps))
      for (auto [dim, subscript] : llvm::enumerate(map.getResults()))
        if (auto loop = dyn_cast<AffineDimExpr>(subscript))
          ties[loop.getPosition()].add(value, dim);
  };
  add(op->getOperands(), maps);
  add(op->getResults(), ArrayRef(maps).take_back(op->getNumResults()));
  return ties;
}

template <typename OpT>
static SmallVector<Tie> tiePacked(OpT op, Value plain, Value packed) {
  SmallVector<Tie> ties = tieElementwise({op.getDest(), op.getResult()});
  ArrayRef<int64_t> order = op.getOuterDimsPerm();
  SmallVector<int64_t> tiles(getShapeOf(plain.getType()).size(), 1);
  for (auto [dim, tile] :
       llvm::zip_equal(op.getInnerDimsPos(), op.getStaticInnerTiles()))
    tiles[dim] = tile;
  for (int64_t outer : llvm::seq<int64_t>(tiles.size())) {
    int64_t dim = order.empty() ? outer : order[outer];
    if (tiles[dim] <= 0)
      continue;
    ties.emplace_back().add(plain, dim);
    ties.back().add(packed, outer, tiles[dim]);
  }
  return ties;
}

static SmallVector<Tie> tieSlice(Value slice, Value whole,
                                 const llvm::SmallBitVector &dropped) {
  SmallVector<Tie> ties;
  for (int64_t dim : llvm::seq<int64_t>(dropped.size())) {
    if (dropped[dim])
      continue;
    ties.emplace_back().add(whole, dim);
    ties.back().add(slice, ties.size() - 1);
  }
  return ties;
}

static SmallVector<Tie> tieHint(TileHintOp hint) {
  SmallVector<Tie> ties;
  for (auto [dim, size] : llvm::enumerate(hint.getSizes())) {
    ties.push_back({{}, TileSize(size)});
    ties.back().add(hint.getSource(), dim);
    if (size != 0)
      ties.push_back({{}, TileSize(size)});
    ties.back().add(hint.getResult(), dim);
  }
  return ties;
}

static SmallVector<Tie> tieBranches(RegionBranchOpInterface op) {
  RegionBranchSuccessorMapping edges;
  op.getSuccessorOperandInputMapping(edges);
  SmallVector<Tie> ties;
  for (auto &[operand, inputs] : edges)
    for (Value input : inputs)
      llvm::append_range(ties, tieElementwise({operand->get(), input}));
  return ties;
}

static SmallVector<Tie> getTies(Operation *op) {
  auto tieAll = [&](auto) {
    return tieElementwise(llvm::to_vector(
        llvm::concat<Value>(op->getOperands(), op->getResults())));
  };
  return TypeSwitch<Operation *, SmallVector<Tie>>(op)
      .Case(tieHint)
      .Case<linalg::LinalgOp, InnerTiledOp>(tieLoops)
      .Case([](linalg::PackOp pack) {
        return tiePacked(pack, pack.getSource(), pack.getResult());
      })
      .Case([](linalg::UnPackOp unpack) {
        return tiePacked(unpack, unpack.getResult(), unpack.getSource());
      })
      .Case([](tensor::ExtractSliceOp extract) {
        return tieSlice(extract, extract.getSource(), extract.getDroppedDims());
      })
      .Case([](tensor::InsertSliceOp insert) {
        SmallVector<Tie> ties = tieElementwise({insert.getDest(), insert});
        ties.append(
            tieSlice(insert.getSource(), insert, insert.getDroppedDims()));
        return ties;
      })
      .Case<linalg::SoftmaxOp, tensor::CastOp, tensor::PadOp>(tieAll)
      .Case(tieBranches)
      .Default([&](Operation *) {
        return op->hasTrait<OpTrait::Elementwise>() ? tieAll(op)
                                                    : SmallVector<Tie>();
      });
}

LogicalResult Propagation::initialize(Operation *root) {
  root->walk([&](Operation *op) { (void)visit(getProgramPointAfter(op)); });
  return success();
}

LogicalResult Propagation::visit(ProgramPoint *point) {
  for (const Tie &tie : getTies(point->getPrevOp())) {
    TileSize common = tie.seed;
    for (Dim dim : tie.dims)
      common = common.join(getOrCreateFor<DimSizes>(point, dim.tensor)
                               ->sizes[dim.index]
                               .scale(dim.weight, 1));
    for (Dim dim : tie.dims) {
      auto *state = getOrCreate<DimSizes>(dim.tensor);
      TileSize &size = state->sizes[dim.index];
      TileSize old =
          std::exchange(size, size.join(common.scale(1, dim.weight)));
      propagateIfChanged(state, size == old ? ChangeResult::NoChange
                                            : ChangeResult::Change);
    }
  }
  return success();
}

TileSizeAnalysis::TileSizeAnalysis(Operation *root) {
  solver.load<Propagation>();
  // No step of the propagation can fail.
  (void)solver.initializeAndRun(root);
}

SmallVector<TileSize> TileSizeAnalysis::getDimSizes(Value tensor) const {
  const auto *state = solver.lookupState<DimSizes>(tensor);
  return state ? state->sizes : DimSizes(tensor).sizes;
}

SmallVector<TileSize> TileSizeAnalysis::getLoopSizes(Operation *op) const {
  SmallVector<TileSize> sizes;
  // The solver has left the dimensions of a tie with one size.
  for (const Tie &tie : tieLoops(op))
    sizes.push_back(tie.dims.empty()
                        ? TileSize()
                        : getDimSizes(tie.dims[0].tensor)[tie.dims[0].index]);
  if (auto innerTiled = dyn_cast<InnerTiledOp>(op))
    sizes.truncate(innerTiled.getNumOuterLoops());
  return sizes;
}
