#include "Layout.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/MathExtras.h"

#include <map>

using namespace mlir;
using namespace mlir::mask;
using namespace mlir::mask::threads;

/// Doubles what the threads cover along `dim`.
static void addBit(Layout &layout, Ints &covered, int64_t dim) {
  layout.bits.push_back({dim, covered[dim]});
  covered[dim] *= 2;
}

/// Repeats the slots until they cover the shape.
static void repeat(Layout &layout, ArrayRef<int64_t> covered) {
  for (size_t dim : llvm::reverse(llvm::seq(covered.size()))) {
    SmallVector<Ints> once = layout.slots;
    for (int64_t at = covered[dim]; at < layout.shape[dim]; at += covered[dim])
      for (const Ints &slot : once)
        layout.slots.emplace_back(slot)[dim] += at;
  }
}

/// Gives each of `parts` groups of threads a contiguous part of the columns.
/// Such a part is a multiple of what the threads cover so far.
static void splitColumns(Layout &layout, Ints &covered, int64_t parts) {
  auto last = static_cast<int64_t>(covered.size()) - 1;
  int64_t step = covered[last];
  int64_t span =
      llvm::divideCeilSigned(layout.shape[last], step * parts) * step;
  SmallVector<Ints> once = layout.slots;
  for (int64_t at = step; at < span; at += step)
    for (const Ints &slot : once)
      layout.slots.emplace_back(slot)[last] += at;
  covered[last] = span;
  for (; parts > 1; parts /= 2)
    addBit(layout, covered, last);
}

Layout Layout::getCoalesced(ArrayRef<int64_t> shape, int64_t run,
                            int64_t threads, int64_t mostLanes) {
  Layout layout{Ints(shape), {}, {Ints(shape.size())}};
  if (shape.empty()) {
    layout.bits.assign(llvm::Log2_64(threads), {0, 0});
    return layout;
  }
  layout.run = run;
  for (int64_t step : llvm::seq<int64_t>(1, run))
    layout.slots.emplace_back(shape.size()).back() = step;
  Ints covered(shape.size(), 1);
  covered.back() = run;
  auto last = static_cast<int64_t>(shape.size()) - 1;
  for (; mostLanes > 1 && covered[last] < shape[last];
       mostLanes /= 2, threads /= 2)
    addBit(layout, covered, last);

  // Rows that the threads divide evenly come first, then the columns, and last
  // the rows that leave some threads idle.
  auto addRows = [&](function_ref<bool(int64_t, int64_t)> suits) {
    for (int64_t dim : llvm::reverse(llvm::seq(last)))
      for (; threads > 1 && suits(shape[dim], covered[dim]); threads /= 2)
        addBit(layout, covered, dim);
  };
  addRows([](int64_t size, int64_t done) { return size % (2 * done) == 0; });
  int64_t parts = 1;
  for (; threads > 1 && parts * covered[last] < shape[last]; threads /= 2)
    parts *= 2;
  addRows([](int64_t size, int64_t done) { return done < size; });
  splitColumns(layout, covered, parts);
  for (; threads > 1; threads /= 2)
    addBit(layout, covered, 0);
  repeat(layout, covered);
  return layout;
}

Layout Layout::getForTensorCores(ArrayRef<int64_t> shape, int64_t threads,
                                 bool byRows) {
  auto rank = static_cast<int64_t>(shape.size());
  int64_t row = rank - 2;
  int64_t column = rank - 1;
  Layout layout{Ints(shape),
                {{column, 2}, {column, 4}, {row, 1}, {row, 2}, {row, 4}},
                SmallVector<Ints>(4, Ints(rank)),
                /*run=*/shape.back() % 2 == 0 ? 2 : 1};
  for (auto [k, slot] : llvm::enumerate(layout.slots)) {
    slot[row] = k < 2 ? 0 : 8;
    slot[column] = k % 2 == 0 ? 0 : 1;
  }
  Ints covered(rank, 1);
  covered[row] = 16;
  covered[column] = 8;
  for (; byRows && threads > kWarp && shape[row] % (2 * covered[row]) == 0;
       threads /= 2)
    addBit(layout, covered, row);
  // A warp with a square share reads the fewest fragments for each product.
  Ints dims = to_vector(llvm::seq(rank));
  for (; threads > kWarp; threads /= 2) {
    int64_t dim = *llvm::max_element(dims, [&](int64_t lhs, int64_t rhs) {
      return shape[lhs] * covered[rhs] < shape[rhs] * covered[lhs];
    });
    if (dim == column)
      covered[column] *= 2;
    else
      addBit(layout, covered, dim);
  }
  splitColumns(layout, covered, std::exchange(covered[column], 8) / 8);
  repeat(layout, covered);
  return layout;
}

Layout::Segment Layout::getSegment() const {
  auto last = static_cast<int64_t>(shape.size()) - 1;
  Segment segment{1, 1};
  for (Bit bit : ArrayRef(bits).take_front(kWarpBits)) {
    if (bit.dim != last || bit.stride != segment.lanes * run)
      break;
    segment.lanes *= 2;
  }
  auto follows = [&](size_t slot) {
    Ints next = slots[slot - run];
    next.back() += segment.lanes * run;
    return next == slots[slot];
  };
  for (size_t slot = run; slot < slots.size() && follows(slot); slot += run)
    ++segment.runs;
  return segment;
}

Layout Layout::getOfWarps() const {
  Layout layout = *this;
  std::fill_n(layout.bits.begin(), kWarpBits, Bit{0, 0});
  return layout;
}

Layout Layout::project(ArrayRef<int64_t> dims, Ints &slotMap) const {
  Layout part{pick(shape, dims), {}, {}};
  if (!dims.empty() && dims.back() + 1 == static_cast<int64_t>(shape.size()))
    part.run = run;
  for (Bit bit : bits) {
    const auto *found = llvm::find(dims, bit.dim);
    part.bits.push_back(found == dims.end() || bit.stride == 0
                            ? Bit{0, 0}
                            : Bit{found - dims.begin(), bit.stride});
  }
  std::map<Ints, int64_t> numbers;
  for (const Ints &slot : slots) {
    auto [entry, isNew] = numbers.try_emplace(pick(slot, dims), numbers.size());
    if (isNew)
      part.slots.push_back(entry->first);
    slotMap.push_back(entry->second);
  }
  return part;
}

int64_t Layout::getReach(int64_t dim) const {
  int64_t reach = 0;
  for (Bit bit : bits)
    reach += bit.dim == dim ? bit.stride : 0;
  return reach;
}
