// A reduction that may be reordered combines within each thread, then within
// each warp by shuffles, then across warps through shared memory. Any other,
// and a scan, puts its inputs in shared memory, where one thread for each
// result walks them in order.

#include "Lowerings.h"

#include "Analysis/Domain.h"
#include "Analysis/Reduction.h"
#include "Support/InlineBody.h"

using namespace mlir;
using namespace mlir::mask;
using namespace mlir::mask::threads;

/// `value` of the lane that `mode` and `operand` name. A shuffle moves 32 bits.
static Value shuffle(BlockBuilder &b, Value value, gpu::ShuffleMode mode,
                     Value operand) {
  Type type = value.getType();
  unsigned width = type.isIndex() ? 64 : type.getIntOrFloatBitWidth();
  Type bits = b.getIntegerType(width);
  Type words = b.getIntegerType(llvm::alignTo(width, 32));
  auto resize = [&](Value from, Type to) -> Value {
    if (from.getType() == to)
      return from;
    if (from.getType().getIntOrFloatBitWidth() < to.getIntOrFloatBitWidth())
      return arith::ExtUIOp::create(b, to, from);
    return arith::TruncIOp::create(b, to, from);
  };
  auto reinterpret = [&](Value from, Type to) {
    return type.isIndex() ? b.convert(from, to)
                          : b.createOrFold<arith::BitcastOp>(to, from);
  };
  Value mine = resize(reinterpret(value, bits), words);
  Value theirs = b.zero(words);
  for (unsigned at = 0; at < width; at += 32) {
    Value shift = b.integer(at, words.getIntOrFloatBitWidth());
    Value word =
        resize(b.createOrFold<arith::ShRUIOp>(mine, shift), b.getI32Type());
    word = gpu::ShuffleOp::create(b, word, operand, b.integer(kWarp, 32), mode)
               .getShuffleResult();
    theirs = b.createOrFold<arith::OrIOp>(
        b.createOrFold<arith::ShLIOp>(resize(word, words), shift), theirs);
  }
  return reinterpret(resize(theirs, bits), type);
}

namespace {
/// Combines partial results. Each has a value for each input of a reduction.
/// Without neutral values, it ends in an `i1`: whether it holds anything.
class TreeCombiner {
public:
  TreeCombiner(BlockBuilder &b, ReduceOp op)
      : b(b), body(op.getBody()), reductions(matchReductions(op)) {
    allowWrapping(op.getRegion());
    for (const Reduction &reduction : reductions)
      empty.push_back(b.constant(reduction.neutral));
    if (!reductions.empty())
      return;
    for (Type type : body->getTerminator()->getOperandTypes())
      empty.push_back(b.zero(type));
    empty.push_back(b.integer(0, 1));
  }

  /// The partial result of one element of each input, if it `counts`.
  Values start(Values elements, Value counts) const {
    if (reductions.empty())
      elements.push_back(counts);
    else
      for (auto [element, neutral] : llvm::zip_equal(elements, empty))
        element = b.select(counts, element, neutral);
    return elements;
  }

  Values combine(ValueRange input, Values total) const {
    if (reductions.empty())
      return combineFlagged(b, *body, input, total);
    for (auto [reduction, term, sum] :
         llvm::zip_equal(reductions, input, total))
      sum = reduction.combine(b, term, sum);
    return total;
  }

  Values empty;

private:
  BlockBuilder &b;
  Block *body;
  SmallVector<Reduction> reductions;
};
} // namespace

using Partials = SmallVector<Values>;

/// For each slot, the elements that `tiles` have there.
static Partials getBySlot(BlockBuilder &b, ValueRange tiles) {
  Partials elements(b.getLayout(tiles[0]).slots.size());
  for (Value tile : tiles)
    for (auto [slot, element] : llvm::zip(elements, b.get(tile).slots))
      slot.push_back(element);
  return elements;
}

static Values getPart(const Partials &partials, size_t k) {
  return llvm::map_to_vector(partials,
                             [&](const Values &each) { return each[k]; });
}

/// This thread's share of each result that it has a part in.
static Partials reduceSlots(BlockBuilder &b, ReduceOp op,
                            const TreeCombiner &combiner, ValueRange extents,
                            ArrayRef<int64_t> slotMap) {
  const Layout &layout = b.plan.getDomainLayout(op);
  Values mask = b.getMask(op);
  Places places(b, layout);
  Partials elements = getBySlot(b, op.getInputs());
  // No element may start one: a combiner may skip a NaN input, but keep a NaN
  // accumulator.
  Partials partials(*llvm::max_element(slotMap) + 1, combiner.empty);
  // What is idle in a kept dimension only reaches results that are idle.
  Values all = b.splitEdge(
      op, keepOnly(extents, op.getDimensions()), layout.shape,
      [&](ValueRange limits) {
        Partials own = partials;
        for (auto [slot, target] : llvm::enumerate(slotMap))
          own[target] = combiner.combine(
              combiner.start(elements[slot],
                             b.both(places.isWithin(slot, limits), mask[slot])),
              own[target]);
        Values flat;
        for (const Values &partial : own)
          flat.append(partial);
        return flat;
      });
  size_t size = combiner.empty.size();
  for (auto [k, partial] : llvm::enumerate(partials))
    partial = ValueRange(all).slice(k * size, size);
  return partials;
}

static void reduceFreely(BlockBuilder &b, ReduceOp op) {
  TreeCombiner combiner(b, op);
  Values extents = b.getDomain(op);
  Ints slotMap;
  const Layout &layout = b.plan.getDomainLayout(op);
  Layout kept = layout.project(op.getKeptDims(), slotMap);
  Partials partials = reduceSlots(b, op, combiner, extents, slotMap);
  auto fetch = [&](const Values &partial, gpu::ShuffleMode mode, Value lane) {
    return llvm::map_to_vector(
        partial, [&](Value value) { return shuffle(b, value, mode, lane); });
  };

  // Warps that share results become one more dimension of the partial results.
  auto warpDim = static_cast<int64_t>(kept.shape.size());
  int64_t warps = 1;
  const Layout &resultLayout = b.getLayout(op.getInits()[0]);
  Partials totals = getBySlot(b, op.getInits());
  for (Values &total : totals)
    total = combiner.start(total, b.integer(1, 1));
  bool staysInPlace = kept == resultLayout;
  // The bits that tell the lanes with different results apart.
  int64_t others = kWarp - 1;
  for (auto [position, bit] : llvm::enumerate(kept.bits)) {
    auto number = static_cast<int64_t>(position);
    // Threads that hold the same inputs have nothing to add to each other.
    if (bit.stride != 0 || layout.bits[position].stride == 0)
      continue;
    if (number >= kWarpBits) {
      bit = {warpDim, std::exchange(warps, 2 * warps)};
      continue;
    }
    others -= 1 << number;
    for (Values &partial : partials)
      partial = combiner.combine(
          fetch(partial, gpu::ShuffleMode::XOR, b.integer(1 << number, 32)),
          partial);
  }
  if (warps == 1 && staysInPlace) {
    // Each lane has combined in an order of its own, but all must agree.
    Value first = arith::AndIOp::create(
        b, b.convert(b.getThreadBits(0, kWarpBits), b.getI32Type()),
        b.integer(others, 32));
    for (auto [total, partial] : llvm::zip_equal(totals, partials))
      total =
          combiner.combine(fetch(partial, gpu::ShuffleMode::IDX, first), total);
  } else {
    kept.shape.push_back(warps);
    kept.run = 1;
    for (Ints &slot : kept.slots)
      slot.push_back(0);
    b.beginExchange();
    Values arrays;
    for (auto [k, part] : llvm::enumerate(combiner.empty))
      b.write(kept, getPart(partials, k),
              arrays.emplace_back(b.takeScratch(kept.shape, part.getType())));
    b.barrier();

    Places places(b, resultLayout);
    for (auto [slot, total] : llvm::enumerate(totals)) {
      Values point = places.getClampedPoint(slot);
      point.emplace_back();
      auto load = [&](Value array) -> Value {
        return memref::LoadOp::create(b, array, point);
      };
      for (int64_t warp : llvm::seq(warps)) {
        point.back() = b.index(warp);
        total = combiner.combine(llvm::map_to_vector(arrays, load), total);
      }
    }
  }
  for (OpResult result : op->getResults())
    b.set(result, getPart(totals, result.getResultNumber()), extents);
}

namespace {
/// The inputs of a reduction or scan, in shared memory.
struct Walk {
  template <typename Op>
  Walk(BlockBuilder &b, Op op)
      : b(b), body(op.getBody()), inits(op.getInits()), kept(op.getKeptDims()),
        combined(getCombinedDims(op)), extents(b.getDomain(op)) {
    b.beginExchange();
    for (Value input : op.getInputs())
      arrays.push_back(b.share(input, /*rowPadding=*/1));
  }

  /// Combines the point's inputs into `accumulators`.
  Values step(ValueRange point, ValueRange accumulators) const {
    Values arguments;
    for (Value array : arrays)
      arguments.push_back(memref::LoadOp::create(b, array, point));
    llvm::append_range(arguments, accumulators);
    return b.run(body, arguments);
  }

  /// Calls `visit` for the points of each of this thread's results, in order,
  /// and sets `results` to the last accumulators.
  void run(ResultRange results,
           function_ref<Values(ValueRange, ValueRange)> visit) const {
    b.barrier();
    Places places(b, b.getLayout(inits[0]));
    SmallVector<Values> slots = llvm::map_to_vector(
        inits, [&](Value init) { return b.get(init).slots; });
    for (size_t slot : llvm::seq(places.size())) {
      Values point(extents.size());
      for (auto [dim, at] : llvm::zip_equal(kept, places.getPoint(slot)))
        point[dim] = at;
      Values lengths = pick(extents, combined);
      lengths[0] = b.select(places.isWithin(slot, pick(extents, kept)),
                            lengths[0], b.index(0));
      Values last = b.forEach(
          lengths,
          llvm::map_to_vector(slots, [&](Values &init) { return init[slot]; }),
          [&](ValueRange steps, ValueRange accumulators) {
            for (auto [dim, at] : llvm::zip_equal(combined, steps))
              point[dim] = at;
            return visit(point, accumulators);
          });
      for (auto [result, value] : llvm::zip_equal(slots, last))
        result[slot] = value;
    }
    for (auto [result, values] : llvm::zip_equal(results, slots))
      b.set(result, values, extents);
  }

  BlockBuilder &b;
  Block *body;
  Values inits;
  Ints kept;
  Ints combined;
  Values extents;
  Values arrays;
};
} // namespace

void threads::lower(BlockBuilder &b, ReduceOp op) {
  if (reducesFreely(op))
    return reduceFreely(b, op);

  Walk walk(b, op);
  Value mask = op.getExtraMask() ? b.share(op.getExtraMask()) : Value();
  walk.run(op->getResults(), [&](ValueRange point, ValueRange accumulators) {
    return b.choose(
        mask ? memref::LoadOp::create(b, mask, pick(point, op.getMaskedDims()))
             : b.integer(1, 1),
        [&] { return walk.step(point, accumulators); },
        [&] { return Values(accumulators); });
  });
}

void threads::lower(BlockBuilder &b, ScanOp op) {
  Walk walk(b, op);
  Values scanned = llvm::map_to_vector(op.getScanned(), [&](Value result) {
    return b.takeScratch(getShapeOf(result.getType()),
                         getElementTypeOf(result.getType()));
  });
  walk.run(op.getCarries(), [&](ValueRange point, ValueRange accumulators) {
    Values next = walk.step(point, accumulators);
    // Several threads may compute a carry, but one is enough to write.
    b.when(Places(b, b.getLayout(walk.inits[0])).isOwner(), [&] {
      for (auto [value, array] : llvm::zip_equal(next, scanned))
        memref::StoreOp::create(b, value, array, point);
    });
    return next;
  });
  b.barrier();
  for (auto [result, array] : llvm::zip_equal(op.getScanned(), scanned))
    b.set(result, b.read(b.getLayout(result), array), walk.extents);
}
