// Expects linalg ops on memrefs. Leaves each constant that is the right operand
// of a contraction as a new global, in padded panels. For a width of 16:
//
//   c[i, j] += a[i, k] * w[j, k]             w: 40x64
//   c[i, j] += a[i, k] * p[j / 16, k, j % 16]    p: 3x64x16
//
// The op keeps its loops and its meaning, and the elements keep their type.

#include "CPURules.h"
#include "Contraction.h"
#include "Globals.h"
#include "Mask/Conversion/Passes.h"
#include "Support/Remarks.h"
#include "Support/TensorOps.h"
#include "Variants.h"
#include "mlir/Dialect/MemRef/Utils/MemRefUtils.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

namespace mlir::mask {
#define GEN_PASS_DEF_PACKCONSTANTSPASS
#include "Mask/Conversion/Passes.h.inc"
} // namespace mlir::mask

using namespace mlir;
using namespace mlir::mask;

namespace {
class Packer {
public:
  Packer(ModuleOp module, const CPURules &rules)
      : module(module), globals(module), rules(rules) {}
  void run();

private:
  bool readsConstant(linalg::LinalgOp op) const;
  SmallVector<unsigned> findOperands(const Statement &statement) const;
  Value createPanels(ImplicitLocOpBuilder &b, Value memory,
                     ArrayRef<int64_t> order, size_t laneAt, int64_t width);
  void pack(linalg::LinalgOp op);

  ModuleOp module;
  ConstantGlobals globals;
  const CPURules &rules;
};
} // namespace

bool Packer::readsConstant(linalg::LinalgOp op) const {
  return op.getNumReductionLoops() > 0 &&
         llvm::any_of(op.getDpsInputs(),
                      [&](Value input) { return bool(globals.find(input)); });
}

/// The operands that each step of the depth loads vectors from, if all of them
/// are constants and the schedule is still open.
SmallVector<unsigned> Packer::findOperands(const Statement &statement) const {
  linalg::LinalgOp op = statement.op;
  std::optional<Contraction> contraction = matchContraction(statement);
  if (!contraction || op->hasAttr(kScheduleAttr) ||
      op->hasAttr(kTileSizesAttr) ||
      statement.limits[contraction->lane] <
          getNaturalLanes(statement, rules.target))
    return {};
  SmallVector<unsigned> numbers;
  for (OpOperand *input : op.getDpsInputOperands()) {
    AffineMap map = op.getMatchingIndexingMap(input);
    if (!map.isFunctionOfDim(contraction->lane) ||
        llvm::none_of(contraction->depths,
                      [&](unsigned loop) { return map.isFunctionOfDim(loop); }))
      continue;
    if (!map.isProjectedPermutation() || !globals.view(input->get()))
      return {};
    numbers.push_back(input->getOperandNumber());
  }
  return numbers;
}

/// A copy of `memory` with its dimensions in `order`, of which the one at
/// `laneAt` is cut into panels. The place in a panel is a new last dimension.
Value Packer::createPanels(ImplicitLocOpBuilder &b, Value memory,
                           ArrayRef<int64_t> order, size_t laneAt,
                           int64_t width) {
  ConstantView source = *globals.view(memory);
  applyPermutationToVector(source.sizes, order);
  applyPermutationToVector(source.strides, order);
  int64_t columns = source.sizes[laneAt];
  SmallVector<int64_t> shape = source.sizes;
  shape[laneAt] = llvm::divideCeilSigned(columns, width);
  shape.push_back(width);
  SmallVector<int64_t> strides = computeStrides(shape);
  int64_t count = computeProduct(shape);
  std::vector<char> bytes(count * source.elementBytes);

  int64_t columnStride = source.strides[laneAt];
  source.sizes[laneAt] = 1;
  for (int64_t panel : llvm::seq(shape[laneAt])) {
    ConstantView part = source;
    part.first += panel * width * columnStride * source.elementBytes;
    part.sizes.push_back(std::min(width, columns - panel * width));
    part.strides.push_back(columnStride);
    part.copyTo(bytes.data() + panel * strides[laneAt] * source.elementBytes,
                strides);
  }

  return globals.create(b, memory, ".panels",
                        MemRefType::get(shape, getElementTypeOrSelf(memory)),
                        bytes);
}

void Packer::pack(linalg::LinalgOp op) {
  std::unique_ptr<Statement> statement = rules.build(op);
  SmallVector<unsigned> numbers;
  if (statement)
    numbers = findOperands(*statement);
  if (numbers.empty())
    return;
  Contraction contraction = *matchContraction(*statement);
  int64_t width = choosePanelWidth(*statement, contraction, rules.target);
  SmallVector<unsigned> loops =
      getPanelSchedule(*statement, contraction, rules.target).order;
  statement.reset();
  {
    std::unique_lock lock = lockRemarks();
    remark::passed(op.getLoc(), getRemarkOptions("Schedule")) << remark::add(
        "'{0}' has its constants padded to panels of {1} columns",
        op->getName().getStringRef(), width);
  }

  IRRewriter rewriter(op);
  linalg::GenericOp generic = generalize(rewriter, op);
  ImplicitLocOpBuilder b(generic.getLoc(), generic);
  SmallVector<AffineMap> maps = generic.getIndexingMapsArray();
  AffineExpr lane = b.getAffineDimExpr(contraction.lane);
  for (unsigned number : numbers) {
    SmallVector<int64_t> order;
    SmallVector<AffineExpr> subscripts;
    for (unsigned loop : loops) {
      AffineExpr index = b.getAffineDimExpr(loop);
      if (std::optional<unsigned> dim = maps[number].getResultPosition(index)) {
        order.push_back(*dim);
        subscripts.push_back(index);
      }
    }
    size_t laneAt = llvm::find(subscripts, lane) - subscripts.begin();
    subscripts[laneAt] = lane.floorDiv(width);
    subscripts.push_back(lane % width);
    maps[number] = AffineMap::get(loops.size(), 0, subscripts, b.getContext());
    Value old = generic->getOperand(number);
    generic->setOperand(number, createPanels(b, old, order, laneAt, width));
    eraseViews(old);
  }
  generic.setIndexingMapsAttr(b.getAffineMapArrayAttr(maps));
}

void Packer::run() {
  for (const auto &ops : getOpsByBlock(module)) {
    if (ops.front()->getParentOfType<ModuleOp>() != module ||
        llvm::none_of(ops, [&](auto op) { return readsConstant(op); }))
      continue;
    SmallVector<linalg::LinalgOp> chosen;
    {
      FusionPlan plan(ops, rules);
      for (const FusionGroup &group : plan.getGroups()) {
        Statement &root = group.getRoot();
        if (findOperands(root).empty())
          continue;
        // Loops can no longer be merged once a subscript divides one of them.
        SmallVector<linalg::LinalgOp> merged;
        if (hasLoopsToMerge(root))
          merged = replaceWithVariants(group, rules.target);
        chosen.push_back(merged.empty() ? root.op : merged.back());
      }
    }
    for (linalg::LinalgOp op : chosen)
      pack(op);
  }
  globals.eraseUnused();
}

namespace {
struct PackConstants : mask::impl::PackConstantsPassBase<PackConstants> {
  void runOnOperation() override {
    for (auto module : collectOps<ModuleOp>(getOperation())) {
      FailureOr<Target> target = Target::get(module);
      if (failed(target))
        return signalPassFailure();
      // A panel has a fixed width.
      if (!target->usesScalableVectors())
        Packer(module, CPURules(*target)).run();
    }
  }
};
} // namespace
