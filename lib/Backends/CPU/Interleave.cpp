// A tile of a few columns whose rows lie close, such as the channels of pixels,
// is one run of memory. If it is transposed on its way in or out, that run
// moves in whole vectors, and shuffles deal its elements to the columns.

#include "Lowering.h"

#include "Support/RegisterTile.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::mask;

namespace {
/// The elements from one row of a tile to the next, and from one column to the
/// next.
struct Strides {
  int64_t row;
  int64_t column;
};
} // namespace

/// Nothing unless the access is to such a tile, forwards or backwards.
static std::optional<Strides> findStrides(AccessOpInterface op,
                                          const Box &box) {
  if (box.getRank() != 2 ||
      cast<MaskableOpInterface>(op.getOperation()).getExtraMask())
    return std::nullopt;
  int64_t columns = box.shape[1];
  SmallVector<int64_t> dims = op.getSpannedDims();
  SmallVector<int64_t> all =
      cast<MemRefType>(op.getMemory().getType()).getStridesAndOffset().first;
  Strides strides{all[dims[0]], all[dims[1]]};
  if (columns < 2 || box.extents[1].min != columns || strides.row < columns ||
      strides.row > kMostInterleaved ||
      (strides.column != 1 && strides.column != -1))
    return std::nullopt;
  return strides;
}

/// The `vectors` end to end, and zeros up to a power of two.
static Value join(Lowering &b, ArrayRef<Value> vectors) {
  auto type = cast<VectorType>(vectors[0].getType());
  int64_t size = type.getNumElements() * static_cast<int64_t>(vectors.size());
  Unrolled line{{{size}, {b.length(size)}}, type, llvm::to_vector(vectors)};
  return b.rechunk(line, static_cast<int64_t>(llvm::PowerOf2Ceil(size)))
      .vectors[0];
}

/// The elements that `count` pixels of `width` hold, less `spared` at the end.
static Length getSpan(Lowering &b, const Length &count, int64_t width,
                      int64_t spared = 0) {
  return {b.add(b.multiply(count.value, b.index(width)), -spared),
          count.min * width - spared, count.max * width - spared};
}

namespace {
/// The pixels that go into one vector of each channel.
class Pixels {
public:
  /// Loads the first `count` of `lanes` pixels of `width` elements, but not the
  /// last `spared` elements of the last one, which may not exist.
  Pixels(Lowering &b, Memory &memory, Value position, const Length &count,
         int64_t lanes, int64_t width, int64_t spared);
  /// LLVM merges the shuffles of a channel that `isCopied` with those of its
  /// store.
  Value pick(int64_t channel, bool isCopied = false);

private:
  Lowering &b;
  int64_t lanes;
  int64_t width;
  Value run;
  /// How far the last vector of the run has moved back, to need no mask.
  int64_t back = 0;
};
} // namespace

Pixels::Pixels(Lowering &b, Memory &memory, Value position, const Length &count,
               int64_t lanes, int64_t width, int64_t spared)
    : b(b), lanes(lanes), width(width) {
  Length span = getSpan(b, count, width, spared);
  // A whole run is one load, in which LLVM sees its `ld3` or the like.
  if (span.min == lanes * width) {
    run = memory.loadMasked(position, nullptr, span.min);
    return;
  }
  if (count.min == lanes && lanes >= width)
    back = spared;
  SmallVector<Value> parts;
  for (int64_t part = 0; part * lanes < span.max; ++part) {
    int64_t start = part * lanes - (part + 1 == width ? back : 0);
    parts.push_back(memory.loadFirst(b.add(position, start),
                                     b.countFrom(start, lanes, span), lanes));
  }
  parts.resize(width, b.zero(parts[0].getType()));
  run = join(b, parts);
}

Value Pixels::pick(int64_t channel, bool isCopied) {
  auto getChannel = [&](int64_t lane) {
    return channel + ((lane * width + channel) / lanes + 1 == width ? back : 0);
  };
  auto type = cast<VectorType>(run.getType());
  int64_t bits = getLaneBits(type.getElementType());
  // x86 has no load that deals out bytes. A shift and a narrowing of whole
  // pixels beat its shuffles.
  if (isCopied || !b.target.getTriple().isX86() ||
      !llvm::isPowerOf2_64(width) || bits * width > 32 ||
      !type.getElementType().isInteger(bits))
    return b.shuffle(run, run, lanes, [&](int64_t lane) {
      return lane * width + getChannel(lane);
    });
  auto words = VectorType::get(lanes, b.getIntegerType(bits * width));
  SmallVector<APInt> shifts;
  for (int64_t lane : llvm::seq(lanes))
    shifts.emplace_back(bits * width, bits * getChannel(lane));
  Value pixels = vector::BitCastOp::create(b, words, run);
  pixels = arith::ShRUIOp::create(
      b, pixels, b.constant(DenseElementsAttr::get(words, shifts)));
  return arith::TruncIOp::create(b, words.clone(type.getElementType()), pixels);
}

/// Which element of a pixel `op` starts at, if the memref holds whole pixels of
/// `width` channels.
static std::optional<int64_t> findChannel(LoadOp op, int64_t width) {
  auto type = cast<MemRefType>(op.getSource().getType());
  std::optional<int64_t> channel = getConstantIntValue(op.getOffsets().back());
  if (type.getShape().back() != width || !type.isLastDimUnitStride() ||
      !channel || *channel < 0 || *channel >= width)
    return std::nullopt;
  return channel;
}

Value mask::loadStrided(Lowering &b, LoadOp op, Memory &memory, Value position,
                        const Length &count, int64_t lanes, int64_t stride) {
  // With whole pixels, the other channels share the load.
  std::optional<int64_t> channel = findChannel(op, stride);
  return Pixels(b, memory, b.add(position, -channel.value_or(0)), count, lanes,
                stride, channel ? 0 : stride - 1)
      .pick(channel.value_or(0));
}

SmallVector<Value> mask::gatherPixels(Lowering &b, Memory &memory,
                                      Value position, Value distances,
                                      int64_t width) {
  int64_t lanes = cast<VectorType>(distances.getType()).getNumElements();
  auto room = static_cast<int64_t>(llvm::PowerOf2Ceil(width));
  SmallVector<Value> pixels;
  for (int64_t lane : llvm::seq(lanes))
    pixels.push_back(memory.loadFirst(
        b.add(position, b.extract(distances, lane)), b.length(width), room));
  Value run = join(b, pixels);
  return llvm::map_to_vector(llvm::seq(width), [&](int64_t channel) {
    return b.shuffle(run, run, lanes,
                     [&](int64_t lane) { return lane * room + channel; });
  });
}

static bool fillsRows(StoreOp op, const Box &box) {
  std::optional<Strides> strides = findStrides(op, box);
  return strides && strides->row == box.shape[1] && strides->column == 1;
}

bool mask::lowerInterleaved(Lowering &b, LoadOp op) {
  Operation *user = op->hasOneUse() ? *op->user_begin() : nullptr;
  auto transpose = dyn_cast_if_present<TransposeOp>(user);
  // In a plain copy, the transposes on the way in and out have cancelled.
  auto copy = dyn_cast_if_present<StoreOp>(user);
  if (transpose ? transpose.getPermutation() != ArrayRef<int64_t>{1, 0}
                : !copy || !b.haveOneDomain(op, copy) ||
                      !fillsRows(copy, b.getDomain(op)))
    return false;
  Box box = b.getDomain(op);
  std::optional<Strides> strides = findStrides(op, box);
  Memory memory = b.getMemory(op, op.getSource());
  if (!strides || !memory.hasVectorLayout())
    return false;

  Unrolled unrolled =
      b.makeUnrolled(box.pick({1, 0}), op.getType().getElementType());
  int64_t lanes = unrolled.getLanes();
  int64_t width = strides->row;
  int64_t columns = box.shape[1];
  int64_t lead = strides->column < 0 ? columns - 1 : 0;
  bool isWhole = strides->column > 0 && findChannel(op, width) == 0;
  Value first = b.add(memory.locate(op.getOffsets()), -lead);
  for (int64_t start = 0; start < unrolled.extents[1].max; start += lanes) {
    Pixels pixels(b, memory, b.add(first, start * width),
                  b.countFrom(start, lanes, unrolled.extents[1]), lanes, width,
                  isWhole ? 0 : width - columns);
    for (int64_t row : llvm::seq(columns))
      unrolled.at(row, start / lanes) =
          pixels.pick(lead + row * strides->column, !transpose);
  }
  if (transpose)
    b.define(transpose, unrolled);
  else
    b.copiedPixels[op] = unrolled;
  return true;
}

/// Stores the columns of `unrolled`, one after the other, from `first` on.
static void storeRun(Lowering &b, Memory &memory, Value first,
                     const Unrolled &unrolled) {
  int64_t width = unrolled.shape[0];
  int64_t lanes = unrolled.getLanes();
  for (int64_t start = 0; start < unrolled.extents[1].max; start += lanes) {
    Length span =
        getSpan(b, b.countFrom(start, lanes, unrolled.extents[1]), width);
    Value all = join(b, unrolled.getColumn(start / lanes));
    // As with a load, LLVM knows a whole run best.
    int64_t step = span.min == lanes * width ? span.min : lanes;
    for (int64_t part = 0; part < span.max; part += step) {
      Value run = b.shuffle(all, all, step, [&](int64_t lane) {
        return (part + lane) % width * lanes + (part + lane) / width;
      });
      memory.storeFirst({b.add(first, start * width + part)},
                        b.countFrom(part, step, span), {run});
    }
  }
}

bool mask::lowerInterleaved(Lowering &b, StoreOp op) {
  Unrolled unrolled = b.copiedPixels.lookup(op.getValue());
  auto source = op.getValue().getDefiningOp<TransposeOp>();
  // A load that was lowered with this transpose has no vectors of its own.
  bool isTransposed = source &&
                      source.getPermutation() == ArrayRef<int64_t>{1, 0} &&
                      (!source.getSource().getDefiningOp<LoadOp>() ||
                       b.isDefined(source.getSource()));
  if (!unrolled.type && !(isTransposed && fillsRows(op, b.getDomain(op))))
    return false;
  Memory memory = b.getMemory(op, op.getDest());
  if (!memory.hasVectorLayout())
    return false;
  if (isTransposed)
    unrolled = b.getUnrolled(source.getSource());
  unrolled.extents = b.getDomain(op).pick({1, 0}).extents;
  storeRun(b, memory, memory.locate(op.getOffsets()), unrolled);
  return true;
}

/// `op` and the stores after it, with only arithmetic between them, that differ
/// from it in nothing but their value and their last offset.
static SmallVector<StoreOp> findSiblings(Lowering &b, StoreOp op, size_t most) {
  auto isSibling = [&](StoreOp other) {
    return other && other.getDest() == op.getDest() && !other.getExtraMask() &&
           other.getValue().getType() == op.getValue().getType() &&
           other.getSpannedDims() == op.getSpannedDims() &&
           llvm::equal(other.getOffsets().drop_back(),
                       op.getOffsets().drop_back()) &&
           b.haveOneDomain(other, op);
  };
  SmallVector<StoreOp> found{op};
  Operation *next = op->getNextNode();
  for (int left = kMostOpsPerQuery; next && left > 0 && found.size() < most;
       --left, next = next->getNextNode()) {
    if (auto store = dyn_cast<StoreOp>(next); isSibling(store))
      found.push_back(store);
    else if (!isMemoryEffectFree(next))
      break;
  }
  return found;
}

bool mask::lowerChannels(Lowering &b, StoreOp op) {
  auto type = cast<MemRefType>(op.getDest().getType());
  SmallVector<int64_t> dims = op.getSpannedDims();
  int64_t width = dims.empty() ? 0 : type.getShape().back();
  if (width < 2 || width > kMostInterleaved || op.getExtraMask() ||
      !type.isLastDimUnitStride() ||
      type.getStridesAndOffset().first[dims.back()] != width)
    return false;
  // The first store finds the run, and the last one emits it.
  auto [run, isNew] = b.channelRuns.try_emplace(op);
  SmallVector<StoreOp> stores = run->second;
  if (isNew) {
    stores = findSiblings(b, op, width);
    if (!llvm::equal(llvm::map_range(stores,
                                     [](StoreOp store) {
                                       return getConstantIntValue(
                                                  store.getOffsets().back())
                                           .value_or(-1);
                                     }),
                     llvm::seq(width)))
      stores.clear();
    for (StoreOp store : stores)
      b.channelRuns[store] = stores;
  }
  Memory memory = b.getMemory(op, op.getDest());
  if (stores.empty() || !memory.hasVectorLayout())
    return false;
  if (op != stores.back())
    return true;

  Box box = b.getDomain(op);
  Unrolled pixels = b.makeUnrolled(
      {{width, box.shape.back()}, {b.length(width), box.extents.back()}},
      type.getElementType());
  SmallVector<Unrolled> channels =
      llvm::map_to_vector(stores, [&](StoreOp store) {
        return b.rechunk(b.getUnrolled(store.getValue()), pixels.getLanes());
      });
  for (int64_t row : llvm::seq(box.getNumRows())) {
    if (!box.isLive(row))
      continue;
    pixels.forEachLive([&](int64_t channel, int64_t column) {
      pixels.at(channel, column) = channels[channel].at(row, column);
    });
    SmallVector<Value> offsets = stores.front().getOffsets();
    for (auto [dim, place] : llvm::zip(dims, box.getPosition(row)))
      offsets[dim] = b.add(offsets[dim], place);
    b.guard(b.isRowValid(box, row), {}, [&] {
      storeRun(b, memory, memory.locate(offsets), pixels);
      return SmallVector<Value>();
    });
  }
  return true;
}
