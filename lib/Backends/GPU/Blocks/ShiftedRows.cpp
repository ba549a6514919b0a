// Moves rows that start at any address in aligned runs of up to 16 bytes.
//
// Which thread holds which element must not depend on an address, or a sum
// would. So each lane accesses the aligned *chunk* next to its own run, and the
// lanes hand the difference on. For a row that starts one element past a
// boundary, in runs of 4:
//
//   chunks   [. 0 1 2] [3 4 5 6] [7 8 9 .]
//   runs       [0 1 2 3] [4 5 6 7] [8 9 . .]
//
// Only the chunks at the two ends are accessed element by element.

#include "Footprint.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::mask;
using namespace mlir::mask::threads;

/// A shorter segment has more ends than whole chunks.
constexpr int64_t kShortestSegmentBytes = 128;

bool threads::canShift(const Layout &layout, Type element) {
  int64_t bytes = layout.run * getBytes(element);
  return bytes >= 4 && bytes <= kAccessBytes &&
         layout.getSegment().lanes * bytes >= kShortestSegmentBytes;
}

namespace {
/// This thread's share of one segment. Distances are in elements and of 32
/// bits, and count from the thread's first run. A run is a list of words.
class SegmentAccess {
public:
  SegmentAccess(const Footprint &footprint, const Layout &layout, size_t first)
      : b(footprint.b), memory(footprint.memory),
        element(footprint.memory.getType().getElementType()), run(layout.run),
        segment(layout.getSegment()), pitch(segment.lanes * run),
        lane(narrow(b.getThreadBits(0, llvm::Log2_64(segment.lanes)))) {
    Places places(b, layout);
    Values point = places.getPoint(first);
    position = footprint.locate(point);
    column = narrow(point.back());
    Values rows = footprint.extents;
    rows.back() = nullptr;
    left = b.subtract(b.select(places.isWithin(first, rows),
                               narrow(footprint.extents.back()), number(0)),
                      column);
    Value address = narrow(getAddress(b, memory, position));
    past = bitAnd(arith::ShRUIOp::create(
                      b, address, number(llvm::Log2_64(getBytes(element)))),
                  run - 1);
  }

  /// Chunk `k` starts `past` elements before run `k`. The first lane takes one
  /// more, for the last lane's last run.
  Values load() {
    Value start = b.subtract(number(0), past);
    Value isFirstLane = equals(lane, number(0));
    Value hasHead = b.less(b.add(column, start), number(0));
    Value reach = b.add(left, past);
    // The chunk that the row ends in, and how much of it there is.
    Value last = bitAnd(reach, -run);
    auto isTaken = [&](int64_t k) {
      if (k == 0)
        return b.select(hasHead, b.integer(0, 1), b.integer(1, 1));
      return k < segment.runs ? b.integer(1, 1) : isFirstLane;
    };

    Values chunks;
    Values isLast;
    Value hasTail = b.integer(0, 1);
    Values none(run, b.zero(element));
    Value zero = packWords(b, none);
    for (int64_t k : llvm::seq(segment.runs + 1)) {
      chunks.push_back(b.choose(
          b.both(b.less(number((k * pitch) + run - 1), reach), isTaken(k)),
          [&] {
            return Values{loadWords(b, memory, locate(start, k * pitch), run)};
          },
          [&] { return Values{zero}; })[0]);
      isLast.push_back(b.both(equals(last, number(k * pitch)), isTaken(k)));
      hasTail = b.createOrFold<arith::OrIOp>(hasTail, isLast.back());
    }
    // The ends have registers of their own, so that no load waits for another.
    Values head = none;
    Values tail = none;
    for (int64_t j : llvm::seq<int64_t>(1, run)) {
      head[j] = loadIf(b.both(hasHead, b.both(b.less(past, number(j + 1)),
                                              b.less(number(j), reach))),
                       start, j);
      tail[j - 1] =
          loadIf(b.both(hasTail, b.less(b.add(last, number(j - 1)), reach)),
                 b.add(start, last), j - 1);
    }
    chunks[0] = b.select(hasHead, packWords(b, head), chunks[0]);
    Value tailWords = packWords(b, tail);
    for (auto [chunk, isTail] : llvm::zip_equal(chunks, isLast))
      chunk = b.select(isTail, tailWords, chunk);

    Values slots;
    for (int64_t k : llvm::seq(segment.runs))
      slots.append(
          unpackWords(b, slide(chunks[k], chunks[k + 1], past), element));
    return slots;
  }

  /// Chunk `k` starts within run `k`. The segment's neighbours write what lies
  /// outside it, so it has a head and a tail wherever it is in its row.
  void store(ValueRange slots, Value isOwner) {
    Value start = bitAnd(b.subtract(number(0), past), run - 1);
    Value own = b.subtract(number(segment.runs * pitch),
                           arith::MulIOp::create(b, lane, number(run)));
    Value end =
        b.select(isOwner, arith::MinSIOp::create(b, left, own), number(0));
    Value reach = b.subtract(end, start);
    Value last = bitAnd(reach, -run);

    Values runs;
    for (int64_t k : llvm::seq(segment.runs))
      runs.push_back(packWords(b, slots.slice(k * run, run)));
    runs.push_back(runs.back());
    Value tail;
    Value hasTail = b.integer(0, 1);
    for (int64_t k : llvm::seq(segment.runs)) {
      Value chunk = slide(runs[k], runs[k + 1], start);
      b.when(b.less(number((k * pitch) + run - 1), reach), [&] {
        storeRun(b, unpackWords(b, chunk, element), memory,
                 locate(start, k * pitch));
      });
      Value isLast = equals(last, number(k * pitch));
      tail = tail ? b.select(isLast, chunk, tail) : chunk;
      hasTail = b.createOrFold<arith::OrIOp>(hasTail, isLast);
    }
    storeFirst(equals(lane, number(0)), slots.take_front(run), number(0),
               arith::MinSIOp::create(b, start, end));
    storeFirst(hasTail, unpackWords(b, tail, element), b.add(start, last),
               b.subtract(reach, last));
  }

private:
  Value number(int64_t value) { return b.integer(value, 32); }
  Value narrow(Value index) { return b.convert(index, b.getI32Type()); }
  Value bitAnd(Value value, int64_t mask) {
    return arith::AndIOp::create(b, value, number(mask));
  }
  Value equals(Value lhs, Value rhs) {
    return arith::CmpIOp::create(b, arith::CmpIPredicate::eq, lhs, rhs);
  }

  Values locate(Value distance, int64_t further) {
    Values moved = position;
    moved.back() =
        b.add(b.add(moved.back(), b.convert(distance, b.getIndexType())),
              b.index(further));
    return moved;
  }

  Value loadIf(Value condition, Value distance, int64_t further) {
    return b.choose(
        condition,
        [&] { return loadRun(b, memory, locate(distance, further), 1); },
        [&] { return Values{b.zero(element)}; })[0];
  }

  /// Stores `count` of `elements`, which is never all of them.
  void storeFirst(Value condition, ValueRange elements, Value distance,
                  Value count) {
    for (int64_t j : llvm::seq(run - 1))
      b.when(b.both(condition, b.less(number(j), count)),
             [&] { storeRun(b, elements[j], memory, locate(distance, j)); });
  }

  /// `own` without its first `shift` elements, and filled up from the run that
  /// follows it in the row. That is the next lane's `own`, or for the last lane
  /// the first lane's `further`.
  Value slide(Value own, Value further, Value shift) {
    Values words = vector::ToElementsOp::create(b, own).getResults();
    auto count = static_cast<int64_t>(words.size());
    int64_t bytes = getBytes(element);
    Value next = arith::OrIOp::create(
        b, bitAnd(narrow(b.getThreadBits(0, kWarpBits)), -segment.lanes),
        bitAnd(b.add(lane, number(1)), segment.lanes - 1));
    auto offered = vector::ToElementsOp::create(
        b, b.select(equals(lane, number(0)), further, own));
    // The last element is never needed.
    for (Value word : offered.getResults().drop_back(bytes / 4))
      words.push_back(gpu::ShuffleOp::create(b, word, next, number(kWarp),
                                             gpu::ShuffleMode::IDX)
                          .getShuffleResult());

    // A register has no index at run time, so each bit of the shift selects.
    Value bits = arith::MulIOp::create(b, shift, number(8 * bytes));
    for (int64_t step = count / 2; step > 0 && 4 * step >= bytes; step /= 2) {
      Value stays = equals(bitAnd(bits, 32 * step), number(0));
      for (size_t k = 0; k + step < words.size(); ++k)
        words[k] = b.select(stays, words[k], words[k + step]);
      words.pop_back_n(step);
    }
    if (bytes < 4)
      for (int64_t k : llvm::seq(count))
        words[k] = LLVM::FshrOp::create(b, words[k + 1], words[k], bits);
    return vector::FromElementsOp::create(b, own.getType(),
                                          ArrayRef(words).take_front(count));
  }

  BlockBuilder &b;
  Value memory;
  Type element;
  int64_t run;
  Layout::Segment segment;
  /// From one run of a lane to its next.
  int64_t pitch;
  /// Within the segment.
  Value lane;
  /// The first run's subscripts, and its column in the tile.
  Values position;
  Value column;
  /// How far the valid part of the row goes on.
  Value left;
  /// How far each run is past an aligned address.
  Value past;
};
} // namespace

Values threads::loadShifted(const Footprint &footprint, const Layout &layout) {
  Values slots;
  while (slots.size() < layout.slots.size())
    slots.append(SegmentAccess(footprint, layout, slots.size()).load());
  return slots;
}

void threads::storeShifted(const Footprint &footprint, const Layout &layout,
                           ValueRange slots) {
  Value isOwner = Places(footprint.b, layout).isOwner();
  size_t count = layout.getSegment().runs * layout.run;
  for (size_t first = 0; first < slots.size(); first += count)
    SegmentAccess(footprint, layout, first)
        .store(slots.slice(first, count), isOwner);
}
