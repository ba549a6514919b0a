#include "View.h"

#include <cstring>
#include <vector>

using namespace mlir;
using namespace mlir::mask;
using capi::View;

std::pair<int64_t, int64_t> View::getSpan() const {
  if (isEmpty())
    return {0, 0};
  int64_t low = 0, high = elementBytes;
  for (auto [size, stride] : llvm::zip_equal(sizes, strides))
    (stride < 0 ? low : high) += (size - 1) * stride;
  return {low, high};
}

bool View::operator==(const View &other) const {
  return data == other.data && elementBytes == other.elementBytes &&
         sizes == other.sizes && strides == other.strides;
}

/// The addresses that lie in both spans. It may end before it starts.
static std::pair<intptr_t, intptr_t> intersectSpans(const View &lhs,
                                                    const View &rhs) {
  auto locate = [](const View &view) {
    auto [low, high] = view.getSpan();
    auto start = reinterpret_cast<intptr_t>(view.data);
    return std::pair(start + low, start + high);
  };
  auto left = locate(lhs), right = locate(rhs);
  return {std::max(left.first, right.first),
          std::min(left.second, right.second)};
}

bool capi::mayOverlap(const View &lhs, const View &rhs) {
  auto [begin, end] = intersectSpans(lhs, rhs);
  return begin < end;
}

static void forEachByte(const View &view, intptr_t start, size_t dim,
                        function_ref<void(intptr_t)> visit) {
  if (dim == view.sizes.size())
    for (int64_t byte = 0; byte < view.elementBytes; ++byte)
      visit(start + byte);
  else
    for (int64_t i = 0; i < view.sizes[dim]; ++i)
      forEachByte(view, start + i * view.strides[dim], dim + 1, visit);
}

bool capi::overlap(const View &lhs, const View &rhs) {
  intptr_t begin = 0, end = 0;
  std::tie(begin, end) = intersectSpans(lhs, rhs);
  if (begin >= end)
    return false;
  std::vector<bool> isTaken(end - begin);
  bool found = false;
  forEachByte(lhs, reinterpret_cast<intptr_t>(lhs.data), 0, [&](intptr_t byte) {
    if (byte >= begin && byte < end)
      isTaken[byte - begin] = true;
  });
  forEachByte(rhs, reinterpret_cast<intptr_t>(rhs.data), 0, [&](intptr_t byte) {
    found |= byte >= begin && byte < end && isTaken[byte - begin];
  });
  return found;
}

/// Copies the last two dimensions in squares, so that a transpose uses all of
/// each cache line that it loads.
template <size_t Bytes>
static void copyMatrix(const char *source, char *target, const int64_t *sizes,
                       const int64_t *from, const int64_t *to) {
  constexpr int64_t kSide = 32;
  const int64_t rows = sizes[0], columns = sizes[1];
  const int64_t fromRow = from[0], fromColumn = from[1];
  const int64_t toRow = to[0], toColumn = to[1];
  if (fromColumn == Bytes && toColumn == Bytes) {
    for (int64_t i = 0; i < rows; ++i)
      std::memcpy(target + i * toRow, source + i * fromRow, columns * Bytes);
    return;
  }
  for (int64_t top = 0; top < rows; top += kSide)
    for (int64_t left = 0; left < columns; left += kSide)
      for (int64_t i = top; i < std::min(rows, top + kSide); ++i)
        for (int64_t j = left; j < std::min(columns, left + kSide); ++j)
          std::memcpy(target + i * toRow + j * toColumn,
                      source + i * fromRow + j * fromColumn, Bytes);
}

static void copyFrom(size_t dim, const View &from, const char *source,
                     const View &to, char *target) {
  if (from.sizes.size() - dim > 2) {
    for (int64_t i = 0; i < from.sizes[dim]; ++i)
      copyFrom(dim + 1, from, source + i * from.strides[dim], to,
               target + i * to.strides[dim]);
    return;
  }
  int64_t sizes[] = {1, 1}, fromStrides[] = {0, 0}, toStrides[] = {0, 0};
  for (size_t last = dim; last < from.sizes.size(); ++last) {
    size_t side = last + 2 - from.sizes.size();
    sizes[side] = from.sizes[last];
    fromStrides[side] = from.strides[last];
    toStrides[side] = to.strides[last];
  }
  constexpr std::array kCopiers{copyMatrix<1>, copyMatrix<2>, copyMatrix<4>,
                                copyMatrix<8>, copyMatrix<16>};
  kCopiers[llvm::Log2_64(from.elementBytes)](source, target, sizes, fromStrides,
                                             toStrides);
}

void capi::copyElements(const View &from, const View &to) {
  if (!from.isEmpty())
    copyFrom(0, from, from.data, to, to.data);
}
