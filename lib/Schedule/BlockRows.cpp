// Expects linalg ops on memrefs. Where the rows of a contraction feed a
// reduction, leaves those ops in a loop over blocks of rows, with temporaries
// of one block. That keeps them in the cache, and makes the memory of attention
// linear in the length of its sequence:
//
//   s[h] = q[h] * k[h]            for each h, and each block b of rows:
//   p[h] = softmax s[h]      =>     s = q[h, b] * k[h]
//   o[h] = p[h] * v[h]              p = softmax s
//                                   o[h, b] = p * v[h]
//
// The ops in the loop are then planned and scheduled like any others.

#include "CPURules.h"
#include "Chains.h"
#include "Contraction.h"
#include "IR/Dims.h"
#include "Mask/Conversion/Passes.h"
#include "SkipZeros.h"
#include "Support/Remarks.h"
#include "Support/TensorOps.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"

namespace mlir::mask {
#define GEN_PASS_DEF_BLOCKROWSPASS
#include "Mask/Conversion/Passes.h.inc"
} // namespace mlir::mask

using namespace mlir;
using namespace mlir::mask;

namespace {
/// Ops that share their first `shared` loops, the last of which is the rows.
struct Chain {
  /// In their order. The first is the contraction.
  SmallVector<linalg::LinalgOp> ops;
  /// The fill that an output starts from.
  llvm::MapVector<OpOperand *, linalg::FillOp> fills;
  unsigned shared = 0;

  /// Whether `memory` is allocated for the chain alone.
  bool owns(Value memory) const {
    auto all = llvm::to_vector_of<Operation *>(ops);
    llvm::append_range(all, llvm::make_second_range(fills));
    return memory.getDefiningOp<memref::AllocOp>() && isOwnedBy(memory, all);
  }
};

class ChainEmitter {
public:
  explicit ChainEmitter(const Chain &chain)
      : chain(chain), b(chain.ops.front()->getLoc(), chain.ops.back()),
        dropped(chain.shared - 1) {}
  void run();

private:
  Value getBlockOf(Value memory, AffineMap map);
  void emit(linalg::LinalgOp op);

  const Chain &chain;
  ImplicitLocOpBuilder b;
  /// The shared loops before the rows, which the new ops no longer have.
  unsigned dropped;
  SmallVector<Value> indices;
  Value rows;
  SetVector<Value> temporaries;
  DenseMap<std::pair<Value, Attribute>, Value> blocks;
};
} // namespace

/// The chain that starts at `root`, if one pays. No two chains overlap.
static std::optional<Chain> findChain(ChainFinder &finder, Statement &root,
                                      const Target &target) {
  std::optional<Contraction> first = matchContraction(root);
  // Constant panels would be read again for each block, and their rows are of a
  // fixed length.
  if (!first || !root.op.hasPureBufferSemantics() ||
      findPanelWidth(root, *first, target) != 0)
    return std::nullopt;
  Chain chain;
  chain.shared = first->row + 1;
  Value product = root.outputs[0].memory;
  auto type = cast<MemRefType>(product.getType());
  if (first->lane < chain.shared ||
      (chain.shared == 1 && root.limits[first->row] <= kRowsInBlock) ||
      (type.hasStaticShape() &&
       type.getNumElements() < target.getCacheBytes(2) / 16))
    return std::nullopt;

  bool reduces = false;
  FusionGroup members = finder.follow(root, chain.shared);
  for (Statement *member : members.statements) {
    linalg::LinalgOp op = chain.ops.emplace_back(member->op);
    reduces |= member->hasReduction() && !matchContraction(*member);
    for (auto [init, output] :
         llvm::zip_equal(op.getDpsInitsMutable(), member->outputs))
      for (linalg::FillOp fill : members.fills)
        if (output.initial && fill.output() == output.memory &&
            fill->isBeforeInBlock(op))
          chain.fills[&init] = fill;
  }
  if (!reduces || !chain.owns(product))
    return std::nullopt;
  finder.take(members);
  return chain;
}

/// The part of `memory` that this block reaches through `map`.
Value ChainEmitter::getBlockOf(Value memory, AffineMap map) {
  auto type = dyn_cast<MemRefType>(memory.getType());
  SmallVector<int64_t> loops;
  for (AffineExpr subscript : map.getResults()) {
    auto loop = dyn_cast<AffineDimExpr>(subscript);
    loops.push_back(loop && loop.getPosition() < chain.shared
                        ? static_cast<int64_t>(loop.getPosition())
                        : -1);
  }
  if (llvm::all_of(loops, [](int64_t loop) { return loop < 0; }))
    return memory;
  Value &block = blocks[{memory, b.getDenseI64ArrayAttr(loops)}];
  if (block)
    return block;

  SmallVector<OpFoldResult> sizes =
                                memref::getMixedSizes(b, b.getLoc(), memory),
                            offsets(loops.size(), b.getIndexAttr(0)),
                            steps(loops.size(), b.getIndexAttr(1));
  SmallVector<int64_t> kept;
  for (auto [dim, loop] : llvm::enumerate(loops)) {
    if (loop >= 0) {
      offsets[dim] = indices[loop];
      sizes[dim] =
          loop == dropped ? getAsOpFoldResult(rows) : b.getIndexAttr(1);
    }
    if (loop < 0 || loop == dropped)
      kept.push_back(static_cast<int64_t>(dim));
  }
  if (temporaries.contains(memory)) {
    auto scratch = memref::AllocOp::create(
        b, llvm::map_to_vector(kept, [&](int64_t dim) { return sizes[dim]; }),
        type.getElementType(), type.getMemorySpace());
    scratch.setAlignment(kStorageAlignment);
    return block = scratch;
  }
  MemRefType full =
      memref::SubViewOp::inferResultType(type, offsets, sizes, steps);
  auto [strides, offset] = full.getStridesAndOffset();
  auto sliced = MemRefType::get(
      selectDims(full.getShape(), kept), type.getElementType(),
      StridedLayoutAttr::get(b.getContext(), offset, selectDims(strides, kept)),
      type.getMemorySpace());
  return block = memref::SubViewOp::create(b, sliced, memory, offsets, sizes,
                                           steps);
}

void ChainEmitter::emit(linalg::LinalgOp op) {
  b.setLoc(op.getLoc());
  SmallVector<Value> inputs, outputs;
  SmallVector<AffineMap> maps;
  llvm::SmallBitVector gone(op.getNumLoops());
  gone.set(0, dropped);
  for (OpOperand &operand : op->getOpOperands()) {
    AffineMap map = op.getMatchingIndexingMap(&operand);
    Value block = getBlockOf(operand.get(), map);
    (op.isDpsInit(&operand) ? outputs : inputs).push_back(block);
    if (linalg::FillOp fill = chain.fills.lookup(&operand))
      linalg::FillOp::create(b, fill.value(), block);
    for (unsigned loop : gone.set_bits())
      if (auto dim = map.getResultPosition(b.getAffineDimExpr(loop)))
        map = map.dropResult(*dim);
    maps.push_back(compressDims(map, gone));
  }
  auto copy = linalg::GenericOp::create(
      b, inputs, outputs, maps,
      ArrayRef(op.getIteratorTypesArray()).drop_front(dropped));
  copy.getRegion().takeBody(op->getRegion(0));
  copyMaskAttrs(op, copy);

  for (auto index : collectOps<linalg::IndexOp>(copy)) {
    IRRewriter rewriter(index);
    uint64_t loop = index.getDim();
    Value now =
        loop < dropped
            ? indices[loop]
            : linalg::IndexOp::create(rewriter, index.getLoc(), loop - dropped);
    if (loop == dropped)
      now = arith::AddIOp::create(rewriter, index.getLoc(), now, indices[loop]);
    rewriter.replaceOp(index, now);
  }
  linalg::FillOp start = chain.fills.lookup(op.getDpsInitOperand(0));
  if (start && matchPattern(start.value(), m_PosZeroFloat()) &&
      temporaries.contains(op->getOperand(0)))
    skipZeros(copy, inputs[0]);
}

void ChainEmitter::run() {
  linalg::LinalgOp first = chain.ops.front();
  for (linalg::LinalgOp op : chain.ops)
    for (Value output : op.getDpsInits())
      if (chain.owns(output))
        temporaries.insert(output);

  auto index = [&](int64_t value) -> Value {
    return arith::ConstantIndexOp::create(b, value);
  };
  SmallVector<Value> ends, steps(chain.shared, index(1));
  for (Range range : first.createLoopRanges(b, b.getLoc()))
    ends.push_back(getValueOrCreateConstantIndexOp(b, b.getLoc(), range.size));
  ends.truncate(chain.shared);
  steps.back() = index(kRowsInBlock);
  auto loop = scf::ParallelOp::create(
      b, SmallVector<Value>(chain.shared, index(0)), ends, steps);
  b.setInsertionPointToStart(loop.getBody());
  indices = loop.getInductionVars();
  // Upstream's bounds on sizes see through this minimum, and not arith's.
  AffineExpr left = b.getAffineDimExpr(0) - b.getAffineDimExpr(1);
  rows = affine::AffineMinOp::create(
      b,
      AffineMap::get(2, 0, {left, b.getAffineConstantExpr(kRowsInBlock)},
                     b.getContext()),
      ValueRange{ends.back(), indices.back()});

  for (linalg::LinalgOp op : chain.ops)
    emit(op);
  for (auto scratch :
       llvm::to_vector(loop.getBody()->getOps<memref::AllocOp>()))
    memref::DeallocOp::create(b, scratch);
  {
    std::unique_lock lock = lockRemarks();
    remark::passed(first.getLoc(), getRemarkOptions("Schedule")) << remark::add(
        "'{0}' and {1} ops after it run {2} rows at a time",
        first->getName().getStringRef(), chain.ops.size() - 1, kRowsInBlock);
  }

  for (linalg::FillOp fill : llvm::make_second_range(chain.fills))
    fill->erase();
  for (linalg::LinalgOp op : chain.ops)
    op->erase();
  for (Value memory : temporaries) {
    for (Operation *dealloc : llvm::to_vector(memory.getUsers()))
      dealloc->erase();
    memory.getDefiningOp()->erase();
  }
}

namespace {
struct BlockRows : mask::impl::BlockRowsPassBase<BlockRows> {
  void runOnOperation() override {
    for (const auto &ops : getOpsByBlock(getOperation())) {
      if (llvm::count_if(ops, [](linalg::LinalgOp op) {
            return op.getNumReductionLoops() > 0;
          }) < 2)
        continue;
      FailureOr<Target> target = Target::get(ops.front());
      if (failed(target))
        return signalPassFailure();
      CPURules rules(*target);
      SmallVector<Chain> chains;
      {
        FusionPlan plan(ops, rules);
        ChainFinder finder(plan);
        for (const FusionGroup &group : plan.getGroups())
          if (std::optional<Chain> chain =
                  findChain(finder, group.getRoot(), *target))
            chains.push_back(*chain);
      }
      for (const Chain &chain : chains)
        ChainEmitter(chain).run();
    }
  }
};
} // namespace
