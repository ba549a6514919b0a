// Expects linalg ops on tensors. Leaves convolutions with their channels last,
// and the ops that follow them too. The channels then fill the lanes, however
// narrow the image is and whatever the stride.
//
// Each changed op is followed by a transposition back to the old layout. A user
// that can work with the channels last reads past it, so most of them die:
//
//   %a = conv %x          1x64x?x?         %a = conv %x          1x?x?x64
//   %b = relu %a                     =>    %b = relu %a
//   %c = conv (pad %b)                     %c = conv (pad %b)
//                                          %d = transpose %c     1x64x?x?
//
// The first convolution takes its input as it lies, since it reads that one
// element at a time.

#include "Mask/Transforms/Passes.h"
#include "Support/TensorOps.h"
#include "Target/Thresholds.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

namespace mlir::mask {
#define GEN_PASS_DEF_CHOOSELAYOUTSPASS
#include "Mask/Transforms/Passes.h.inc"
} // namespace mlir::mask

using namespace mlir;
using namespace mlir::mask;

using Permutation = SmallVector<int64_t>;

namespace {
/// A tensor with the elements of another, whose dimension `order[k]` is its
/// `k`th.
struct Twin {
  Value tensor;
  Permutation order;
};

class LayoutChooser {
public:
  explicit LayoutChooser(MLIRContext *context) : rewriter(context) {}
  void run(Block &block);
  bool hasChanged() const { return !twins.empty(); }

private:
  std::optional<unsigned> findInheritedChannel(linalg::LinalgOp op) const;
  Value createEmpty(Value like, ArrayRef<int64_t> order);
  Value permute(Value tensor, ArrayRef<int64_t> order);
  Value restore(const Twin &twin);
  void moveLast(linalg::LinalgOp op, unsigned channel);
  void followPad(tensor::PadOp pad);
  void moveGroupsLast(linalg::LinalgOp op, unsigned group);

  IRRewriter rewriter;
  DenseMap<Value, Twin> twins;
};
} // namespace

/// Whether the storage of `tensor` is Mask's own. A result in a caller's
/// destination must stay there.
static bool startsEmpty(Value tensor) {
  while (auto op = tensor.getDefiningOp<DestinationStyleOpInterface>())
    tensor = op.getTiedOpOperand(cast<OpResult>(tensor))->get();
  return tensor.getDefiningOp<tensor::EmptyOp>();
}

/// Whether `op` has one plain result, and no attribute that names its loops.
static bool canChange(linalg::LinalgOp op) {
  return op->getNumResults() == 1 && op.hasPureTensorSemantics() &&
         isMemoryEffectFree(op) &&
         op.getIndexingMapsArray().back().isProjectedPermutation() &&
         !cast<RankedTensorType>(op->getResult(0).getType()).getEncoding() &&
         !op->hasAttr(kScheduleAttr) && !op->hasAttr(kTileSizesAttr) &&
         !op->hasAttrOfType<ArrayAttr>(kStrategyAttr);
}

static bool hasWindow(Operation &op) {
  auto structured = dyn_cast<linalg::LinalgOp>(op);
  return structured && linalg::isaConvolutionOpInterface(structured);
}

/// The loop over the result's channels, if `op` is a convolution that gains by
/// having them last. One that is alone must also pay for the way back.
static std::optional<unsigned> findOwnChannel(linalg::LinalgOp op,
                                              bool isAlone) {
  if (!hasWindow(*op))
    return std::nullopt;
  auto loops = linalg::inferConvolutionDims(op).value_or(
      linalg::ConvolutionDimensions());
  SmallVector<int64_t> sizes = op.getStaticLoopRanges();
  auto count = [&](ArrayRef<unsigned> some) {
    uint64_t product = 1;
    for (unsigned loop : some)
      product = llvm::SaturatingMultiply<uint64_t>(
          product, std::max<int64_t>(sizes[loop], 1));
    return product;
  };
  if (loops.outputChannel.empty() ||
      sizes[loops.outputChannel.back()] < kFewestChannels ||
      (isAlone && (count(loops.filterLoop) == 1 ||
                   count(loops.filterLoop) <
                       kShallowestLoneWindow / count(loops.inputChannel))))
    return std::nullopt;
  return loops.outputChannel.back();
}

/// The loop over the groups of a convolution, if its result ends in groups of
/// so few channels that they would leave half of each vector idle.
static std::optional<unsigned> findSmallGroups(linalg::LinalgOp op) {
  if (!hasWindow(*op) || !canChange(op))
    return std::nullopt;
  auto loops = linalg::inferConvolutionDims(op).value_or(
      linalg::ConvolutionDimensions());
  if (loops.depth.size() != 1 || loops.outputChannel.size() != 1 ||
      loops.inputChannel.size() != 1)
    return std::nullopt;
  unsigned group = loops.depth[0];
  unsigned channel = loops.outputChannel[0];
  SmallVector<int64_t> sizes = op.getStaticLoopRanges();
  ArrayRef<AffineExpr> kept = op.getIndexingMapsArray().back().getResults();
  if (kept.end()[-2] != getAffineDimExpr(group, op.getContext()) ||
      kept.back() != getAffineDimExpr(channel, op.getContext()) ||
      sizes[channel] < 2 || sizes[channel] > kLargestSmallGroup ||
      (ShapedType::isStatic(sizes[group]) &&
       sizes[group] < 2 * kLargestSmallGroup))
    return std::nullopt;
  return group;
}

/// The loop of the result along which the twin of an input is contiguous. An
/// input that is smaller than the result has no say.
std::optional<unsigned>
LayoutChooser::findInheritedChannel(linalg::LinalgOp op) const {
  AffineMap kept = op.getIndexingMapsArray().back();
  SmallVector<int64_t> sizes = op.getStaticLoopRanges();
  for (OpOperand *input : op.getDpsInputOperands()) {
    auto twin = twins.find(input->get());
    if (twin == twins.end())
      continue;
    AffineMap map = op.getMatchingIndexingMap(input);
    auto loop =
        dyn_cast<AffineDimExpr>(map.getResult(twin->second.order.back()));
    if (loop && kept.isFunctionOfDim(loop.getPosition()) &&
        llvm::all_of(llvm::seq(op.getNumLoops()), [&](unsigned each) {
          return sizes[each] == 1 || map.isFunctionOfDim(each) ||
                 !kept.isFunctionOfDim(each);
        }))
      return loop.getPosition();
  }
  return std::nullopt;
}

Value LayoutChooser::createEmpty(Value like, ArrayRef<int64_t> order) {
  // A size that the type leaves open must stay open, even if it is known.
  auto type = cast<RankedTensorType>(like.getType());
  SmallVector<Value> sizes;
  for (int64_t dim : order)
    if (type.isDynamicDim(dim))
      sizes.push_back(
          tensor::DimOp::create(rewriter, like.getLoc(), like, dim));
  return tensor::EmptyOp::create(
      rewriter, like.getLoc(),
      type.clone(applyPermutation(type.getShape(), order)), sizes);
}

Value LayoutChooser::permute(Value tensor, ArrayRef<int64_t> order) {
  if (Twin twin = twins.lookup(tensor); twin.order == order)
    return twin.tensor;
  Value empty = createEmpty(tensor, order);
  if (tensor.getDefiningOp<tensor::EmptyOp>())
    return empty;
  if (auto fill = tensor.getDefiningOp<linalg::FillOp>())
    return linalg::FillOp::create(rewriter, fill.getLoc(), fill.value(), empty)
        .getResult(0);
  return linalg::TransposeOp::create(rewriter, tensor.getLoc(), tensor, empty,
                                     order)
      ->getResult(0);
}

/// The tensor that `twin` is the twin of.
Value LayoutChooser::restore(const Twin &twin) {
  Permutation back = invertPermutationVector(twin.order);
  Value original =
      linalg::TransposeOp::create(rewriter, twin.tensor.getLoc(), twin.tensor,
                                  createEmpty(twin.tensor, back), back)
          ->getResult(0);
  twins[original] = twin;
  return original;
}

/// The dimensions of `map`, with any that `loop` walks at the end.
static Permutation getOrder(AffineMap map, unsigned loop) {
  Permutation order = to_vector(llvm::seq<int64_t>(map.getNumResults()));
  if (auto dim =
          map.getResultPosition(getAffineDimExpr(loop, map.getContext())))
    std::rotate(order.begin() + *dim, order.begin() + *dim + 1, order.end());
  return order;
}

void LayoutChooser::moveLast(linalg::LinalgOp original, unsigned channel) {
  SmallVector<AffineMap> maps = original.getIndexingMapsArray();
  Permutation order = getOrder(maps.back(), channel);
  bool moves = !llvm::is_sorted(order);
  if (!moves && llvm::none_of(original.getDpsInputs(), [&](Value input) {
        return twins.contains(input);
      }))
    return;

  linalg::GenericOp op = generalize(rewriter, original);
  rewriter.setInsertionPoint(op);
  auto change = [&](OpOperand &operand, const Twin &twin) {
    AffineMap &map = maps[operand.getOperandNumber()];
    map = map.getSubMap(llvm::to_vector_of<unsigned>(twin.order));
    operand.set(twin.tensor);
  };
  for (OpOperand *input : op.getDpsInputOperands())
    if (Twin twin = twins.lookup(input->get()); twin.tensor)
      change(*input, twin);
  // The filter of a depthwise convolution is loaded in vectors of channels too.
  if (moves && op.getNumReductionLoops() > 0 && op.getNumDpsInputs() > 1 &&
      maps[0].isFunctionOfDim(channel) && maps[1].isProjectedPermutation())
    if (Permutation own = getOrder(maps[1], channel); !llvm::is_sorted(own))
      change(*op.getDpsInputOperand(1), {permute(op.getInputs()[1], own), own});
  if (moves) {
    OpOperand &init = *op.getDpsInitOperand(0);
    bool isRead = op.payloadUsesValueFromOperand(&init) ||
                  !writesEachElementOnce(op, init);
    change(init, {isRead ? permute(init.get(), order)
                         : createEmpty(init.get(), order),
                  order});
    Value result = op.getResult(0);
    auto uses = llvm::to_vector(llvm::make_pointer_range(result.getUses()));
    result.setType(init.get().getType());
    rewriter.setInsertionPointAfter(op);
    Value restored = restore({result, order});
    for (OpOperand *use : uses)
      use->set(restored);
  }
  op.setIndexingMapsAttr(rewriter.getAffineMapArrayAttr(maps));

  // Ops fuse if their first loops are the subscripts of the result, in order.
  SmallVector<unsigned> loops;
  for (unsigned k : llvm::seq(maps.back().getNumResults()))
    loops.push_back(maps.back().getDimPosition(k));
  for (unsigned loop : llvm::seq(op.getNumLoops()))
    if (!maps.back().isFunctionOfDim(loop))
      loops.push_back(loop);
  (void)linalg::interchangeGenericOp(rewriter, op, loops);
}

/// The groups then fill the lanes. The result keeps its layout, and is
/// interleaved as it is stored.
void LayoutChooser::moveGroupsLast(linalg::LinalgOp original, unsigned group) {
  SmallVector<AffineMap> maps = original.getIndexingMapsArray();
  linalg::GenericOp op = generalize(rewriter, original);
  rewriter.setInsertionPoint(op);
  for (auto [input, map] : llvm::zip(op.getDpsInputOperands(), maps)) {
    Permutation order = getOrder(map, group);
    if (llvm::is_sorted(order))
      continue;
    input->set(permute(input->get(), order));
    map = map.getSubMap(llvm::to_vector_of<unsigned>(order));
  }
  op.setIndexingMapsAttr(rewriter.getAffineMapArrayAttr(maps));
}

void LayoutChooser::followPad(tensor::PadOp pad) {
  Twin twin = twins.lookup(pad.getSource());
  Value constant = pad.getConstantPaddingValue();
  if (!twin.tensor || !constant)
    return;
  rewriter.setInsertionPoint(pad);
  if (constant.getParentBlock() == pad.getBody())
    constant = rewriter.clone(*constant.getDefiningOp())->getResult(0);
  RankedTensorType type = pad.getResultType();
  twin.tensor = tensor::PadOp::create(
      rewriter, pad.getLoc(),
      type.clone(applyPermutation(type.getShape(), twin.order)), twin.tensor,
      applyPermutation(pad.getMixedLowPad(), twin.order),
      applyPermutation(pad.getMixedHighPad(), twin.order), constant,
      pad.getNofold());
  rewriter.replaceOp(pad, restore(twin));
}

void LayoutChooser::run(Block &block) {
  auto windows = llvm::count_if(block, hasWindow);
  if (windows == 0)
    return;
  for (Operation &each : llvm::make_early_inc_range(block)) {
    auto op = dyn_cast<linalg::LinalgOp>(each);
    if (auto pad = dyn_cast<tensor::PadOp>(each)) {
      followPad(pad);
    } else if (auto group = op ? findSmallGroups(op) : std::nullopt) {
      moveGroupsLast(op, *group);
    } else if (op && canChange(op) && startsEmpty(op->getResult(0))) {
      std::optional<unsigned> channel = findOwnChannel(op, windows == 1);
      if (!channel)
        channel = findInheritedChannel(op);
      if (channel)
        moveLast(op, *channel);
    }
  }
}

namespace {
struct ChooseLayouts : mask::impl::ChooseLayoutsPassBase<ChooseLayouts> {
  void runOnOperation() override {
    SetVector<Block *> blocks;
    for (auto op : collectOps<linalg::LinalgOp>(getOperation()))
      blocks.insert(op->getBlock());
    LayoutChooser chooser(&getContext());
    for (Block *block : blocks)
      chooser.run(*block);
    if (chooser.hasChanged())
      simplifyTensorOps(getOperation());
  }
};
} // namespace
