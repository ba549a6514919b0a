#include "Variants.h"

#include "Schedule.h"
#include "Support/Remarks.h"
#include "Support/TensorOps.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"

using namespace mlir;
using namespace mlir::mask;

using Ops = SmallVector<linalg::LinalgOp>;

/// Whether `loop` and the next one walk every operand as a single loop would.
static bool canMerge(linalg::LinalgOp op, unsigned loop) {
  if (op.getIteratorTypesArray()[loop] != op.getIteratorTypesArray()[loop + 1])
    return false;
  for (auto index : collectOps<linalg::IndexOp>(op))
    if (index.getDim() == loop || index.getDim() == loop + 1)
      return false;
  return llvm::all_of(op->getOpOperands(), [&](OpOperand &operand) {
    AffineMap map = op.getMatchingIndexingMap(&operand);
    if (!map.isFunctionOfDim(loop) && !map.isFunctionOfDim(loop + 1))
      return true;
    auto type = cast<MemRefType>(operand.get().getType());
    std::optional<unsigned> dim =
        map.getResultPosition(getAffineDimExpr(loop, op.getContext()));
    auto usesEither = [&](AffineExpr subscript) {
      return subscript.isFunctionOfDim(loop) ||
             subscript.isFunctionOfDim(loop + 1);
    };
    return type.getLayout().isIdentity() && dim &&
           llvm::count_if(map.getResults(), usesEither) == 2 &&
           map.getResultPosition(getAffineDimExpr(loop + 1, op.getContext())) ==
               *dim + 1;
  });
}

/// Short rows that lie end to end are one long row, with one edge. Returns the
/// loops that each new loop stands for, or nothing if none can be merged.
static SmallVector<ReassociationIndices> findMerges(linalg::LinalgOp op) {
  if (op->hasAttr(kTileSizesAttr) ||
      op->hasAttrOfType<ArrayAttr>(kStrategyAttr) ||
      (op.getNumReductionLoops() > 0 &&
       (op.hasIndexSemantics() || !op.hasOnlyProjectedPermutations())) ||
      llvm::range_size(op.getOpOperandsMatchingBBargs()) !=
          op->getNumOperands())
    return {};
  SmallVector<ReassociationIndices> merges{{0}};
  for (unsigned loop : llvm::seq(1U, op.getNumLoops())) {
    if (!canMerge(op, loop - 1))
      merges.emplace_back();
    merges.back().push_back(loop);
  }
  if (merges.size() == op.getNumLoops())
    return {};
  return merges;
}

/// `type` with a last stride of 1, if it leaves that stride open and has no
/// other of 1. Else null.
static MemRefType getUsualType(Type type) {
  auto memref = dyn_cast<MemRefType>(type);
  if (!memref || memref.getRank() == 0)
    return nullptr;
  auto [strides, offset] = memref.getStridesAndOffset();
  if (llvm::is_contained(strides, 1) || ShapedType::isStatic(strides.back()))
    return nullptr;
  strides.back() = 1;
  return MemRefType::Builder(memref).setLayout(
      StridedLayoutAttr::get(type.getContext(), offset, strides));
}

bool mask::hasLoopsToMerge(Statement &statement) {
  return statement.op.hasPureBufferSemantics() &&
         !findMerges(statement.op).empty();
}

bool mask::hasVariants(Statement &statement) {
  linalg::LinalgOp op = statement.op;
  return op.hasPureBufferSemantics() &&
         (!findMerges(op).empty() ||
          llvm::any_of(op->getOperandTypes(), getUsualType));
}

/// Adds `variant` to `ops`, behind new fills for what `original` starts from.
static void addVariant(linalg::LinalgOp variant, const Statement &original,
                       Ops &ops) {
  ImplicitLocOpBuilder b(variant.getLoc(), variant);
  for (auto [output, init] : llvm::zip(original.outputs, variant.getDpsInits()))
    if (output.initial)
      ops.push_back(linalg::FillOp::create(b, output.initial, init));
  ops.push_back(variant);
}

static Ops mergeLoops(Statement &statement) {
  linalg::LinalgOp op = statement.op;
  SmallVector<ReassociationIndices> merges = findMerges(op);
  if (merges.empty())
    return {};
  // Upstream's function for this takes no subscript that picks a channel.
  ImplicitLocOpBuilder b(op.getLoc(), op);
  SmallVector<AffineExpr> renamed;
  SmallVector<utils::IteratorType> iterators;
  for (const ReassociationIndices &loops : merges) {
    renamed.append(loops.size(), b.getAffineDimExpr(iterators.size()));
    iterators.push_back(op.getIteratorTypesArray()[loops.front()]);
  }
  SmallVector<Value> operands = op->getOperands();
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  for (auto [operand, map] : llvm::zip(operands, maps)) {
    SmallVector<AffineExpr> subscripts;
    SmallVector<ReassociationIndices> dims;
    for (auto [dim, subscript] : llvm::enumerate(map.getResults())) {
      auto loop = dyn_cast<AffineDimExpr>(subscript);
      if (!loop || loop.getPosition() == 0 ||
          renamed[loop.getPosition()] != renamed[loop.getPosition() - 1]) {
        subscripts.push_back(subscript.replaceDims(renamed));
        dims.emplace_back();
      }
      dims.back().push_back(static_cast<int64_t>(dim));
    }
    if (dims.size() < map.getNumResults())
      operand = memref::CollapseShapeOp::create(b, operand, dims);
    map = AffineMap::get(merges.size(), 0, subscripts, b.getContext());
  }
  auto merged = linalg::GenericOp::create(
      b, ValueRange(operands).take_front(op.getNumDpsInputs()),
      ValueRange(operands).take_back(op.getNumDpsInits()), maps, iterators);
  b.cloneRegionBefore(op->getRegion(0), merged.getRegion(),
                      merged.getRegion().end());
  for (auto index : collectOps<linalg::IndexOp>(merged))
    index.setDim(cast<AffineDimExpr>(renamed[index.getDim()]).getPosition());
  copyMaskAttrs(op, merged);
  Ops ops;
  addVariant(merged, statement, ops);
  return ops;
}

/// A stride that the type leaves open is most often 1, so that case gets code
/// of its own.
static Ops branchOnStrides(Statement &statement, const Target &target) {
  linalg::LinalgOp op = statement.op;
  ImplicitLocOpBuilder b(op.getLoc(), op);
  Value areUnit;
  for (Value operand : op->getOperands()) {
    if (!getUsualType(operand.getType()))
      continue;
    Value stride = memref::ExtractStridedMetadataOp::create(b, operand)
                       .getStrides()
                       .back();
    Value isUnit = arith::CmpIOp::create(b, arith::CmpIPredicate::eq, stride,
                                         arith::ConstantIndexOp::create(b, 1));
    areUnit = areUnit ? arith::AndIOp::create(b, areUnit, isUnit) : isUnit;
  }
  if (!areUnit)
    return {};
  auto branch = scf::IfOp::create(b, areUnit, /*withElseRegion=*/true);
  b.setInsertionPointToStart(branch.thenBlock());
  SmallVector<Value> operands(op->getOperands());
  for (Value &operand : operands)
    if (MemRefType usual = getUsualType(operand.getType()))
      operand = memref::CastOp::create(b, usual, operand);
  auto dense = cast<linalg::LinalgOp>(b.clone(*op));
  dense->setOperands(operands);
  b.setInsertionPointToStart(branch.elseBlock());
  auto strided = cast<linalg::LinalgOp>(b.clone(*op));
  Ops ops;
  addVariant(dense, statement, ops);
  IRRewriter rewriter(strided);
  if (statement.outputs.size() != 1 || statement.outputs[0].initial ||
      !isBetterScalar(statement, target) ||
      failed(linalg::linalgOpToLoops(rewriter, strided))) {
    addVariant(strided, statement, ops);
    return ops;
  }
  rewriter.eraseOp(strided);
  std::unique_lock lock = lockRemarks();
  remark::passed(op.getLoc(), getRemarkOptions("Schedule")) << remark::add(
      "'{0}' also has scalar loops, which are faster if a last stride is not 1",
      op->getName().getStringRef());
  return ops;
}

Ops mask::replaceWithVariants(const FusionGroup &group, const Target &target) {
  Statement &statement = group.getRoot();
  if (group.statements.size() > 1 || !statement.op.hasPureBufferSemantics())
    return {};
  Ops variants = mergeLoops(statement);
  if (variants.empty())
    variants = branchOnStrides(statement, target);
  if (!variants.empty())
    for (Operation *op : group.getOps())
      op->erase();
  return variants;
}
