#include "Image.h"

#include "Footprint.h"

using namespace mlir;
using namespace mlir::mask;
using namespace mlir::mask::threads;

/// The banks of shared memory, side by side.
constexpr int64_t kBankedBytes = 128;
/// A swizzle repeats after so many rows.
constexpr int64_t kSwizzledRows = 8;

Image::Image(TileType type, std::optional<int64_t> innermost)
    : shape(type.getShape()), element(type.getElementType()),
      endsInZeros(type.getRank(), false) {
  int64_t last = innermost.value_or(type.getRank() - 1);
  for (int64_t dim : llvm::seq(type.getRank()))
    if (dim != last) {
      order.push_back(dim);
      rows *= shape[dim];
    }
  order.push_back(last);
  int64_t bytes = threads::getBytes(element);
  int64_t piece = std::max<int64_t>(kAccessBytes / bytes, 1);
  panelColumns = llvm::divideCeilSigned(shape[last], piece) * piece;
  if (rows < kSwizzledRows || bytes > kAccessBytes)
    return;
  rows = llvm::divideCeilSigned(rows, kSwizzledRows) * kSwizzledRows;
  int64_t columns = panelColumns;
  panelColumns = std::gcd(columns, kBankedBytes / bytes);
  numPanels = columns / panelColumns;
  isSwizzled = panelColumns > piece;
}

int64_t Image::getPanelBytes() const {
  return rows * panelColumns * threads::getBytes(element);
}

int64_t Image::getAlignment() const {
  return isSwizzled ? getPanelBytes() / rows * kSwizzledRows : kSharedAlignment;
}

int64_t Image::getBytes() const {
  return llvm::divideCeilSigned(numPanels * getPanelBytes(), getAlignment()) *
         getAlignment();
}

int64_t Image::getWidth(int64_t dim, int64_t run) const {
  return dim == order.back() && isPackable(element)
             ? std::gcd(run, kAccessBytes / threads::getBytes(element))
             : 1;
}

/// Takes the constants that are added to `value` out of it.
static int64_t takeConstant(BlockBuilder &b, Value &value) {
  if (std::optional<int64_t> constant = getConstantIntValue(value)) {
    value = b.index(0);
    return *constant;
  }
  auto sum = value.getDefiningOp<arith::AddIOp>();
  if (!sum)
    return 0;
  Value lhs = sum.getLhs();
  Value rhs = sum.getRhs();
  int64_t constant = takeConstant(b, lhs) + takeConstant(b, rhs);
  value = b.add(lhs, rhs);
  return constant;
}

/// Whole periods of the swizzle are added last. Many points then share the rest
/// of the computation, and differ in an offset that the instruction holds.
Value Image::locate(BlockBuilder &b, ValueRange point) const {
  Value row = b.index(0);
  int64_t fixedRow = 0;
  for (int64_t dim : llvm::drop_end(order)) {
    Value at = point[dim];
    fixedRow = (fixedRow * shape[dim]) + takeConstant(b, at);
    row = b.add(b.multiply(row, shape[dim]), at);
  }
  Value column = point[order.back()];
  int64_t fixedColumn = takeConstant(b, column);
  row = b.add(row, b.index(fixedRow % kSwizzledRows));
  column = b.add(column, b.index(fixedColumn % panelColumns));
  int64_t fixed = ((fixedColumn / panelColumns * rows) + fixedRow -
                   (fixedRow % kSwizzledRows)) *
                  panelColumns;

  Value panel = b.index(0);
  if (numPanels > 1) {
    panel = b.createOrFold<arith::DivUIOp>(column, b.index(panelColumns));
    column = b.createOrFold<arith::RemUIOp>(column, b.index(panelColumns));
  }
  if (isSwizzled) {
    int64_t bytes = threads::getBytes(element);
    int64_t piece = kAccessBytes / bytes;
    Value line = b.createOrFold<arith::DivUIOp>(
        row, b.index(kBankedBytes / (panelColumns * bytes)));
    line = b.createOrFold<arith::RemUIOp>(line, b.index(panelColumns / piece));
    column = b.createOrFold<arith::XOrIOp>(column, b.multiply(line, piece));
  }
  row = b.add(b.multiply(panel, rows), row);
  return b.add(b.add(b.multiply(row, panelColumns), column), b.index(fixed));
}

Value Image::getMemory(BlockBuilder &b) const {
  return b.view(b.getSharedType(numPanels * rows * panelColumns, element),
                start);
}

Value Image::getAddress(BlockBuilder &b, ValueRange point) const {
  return threads::getAddress(b, getMemory(b), locate(b, point));
}

Values Image::load(BlockBuilder &b, ValueRange point, int64_t count) const {
  return loadRun(b, getMemory(b), locate(b, point), count);
}

void Image::store(BlockBuilder &b, ValueRange point,
                  ValueRange elements) const {
  storeRun(b, elements, getMemory(b), locate(b, point));
}

Values Image::read(BlockBuilder &b, const Layout &layout) const {
  Places places(b, layout);
  int64_t width = getWidth(static_cast<int64_t>(shape.size()) - 1, layout.run);
  Values slots;
  while (slots.size() < places.size())
    slots.append(load(b, places.getClampedPoint(slots.size()), width));
  return slots;
}

void Image::write(BlockBuilder &b, const Layout &layout,
                  ValueRange slots) const {
  Places places(b, layout);
  Values capacity = b.indices(shape);
  int64_t width = getWidth(static_cast<int64_t>(shape.size()) - 1, layout.run);
  for (size_t first = 0; first < slots.size(); first += width)
    b.when(b.both(places.isOwner(), places.isWithin(first, capacity)), [&] {
      store(b, places.getPoint(first), slots.slice(first, width));
    });
}

void Image::forEachPoint(BlockBuilder &b, int64_t step, bool isUnrolled,
                         function_ref<void(ValueRange)> body) const {
  int64_t threads = b.plan.threads;
  int64_t inRow = shape.back() / step;
  int64_t count = ShapedType::getNumElements(shape) / step;
  Value thread = b.plan.launch.getThreadIds().x;
  auto divide = [&](Value &value, int64_t divisor) {
    Value rest = b.createOrFold<arith::RemUIOp>(value, b.index(divisor));
    value = b.createOrFold<arith::DivUIOp>(value, b.index(divisor));
    return rest;
  };
  auto visit = [&](Value trip) {
    Value number = b.add(thread, b.multiply(trip, threads));
    // A thread that stays in its column needs that only once.
    bool stays = threads % inRow == 0;
    Value row = stays ? thread : number;
    Values point(shape.size());
    point.back() = b.multiply(divide(row, inRow), step);
    if (stays)
      row = b.add(row, b.multiply(trip, threads / inRow));
    for (size_t dim : llvm::reverse(llvm::seq(shape.size() - 1)))
      point[dim] = dim == 0 ? row : divide(row, shape[dim]);
    b.when(count % threads == 0 ? b.integer(1, 1)
                                : b.less(number, b.index(count)),
           [&] { body(point); });
  };
  int64_t trips = llvm::divideCeilSigned(count, threads);
  if (isUnrolled)
    for (int64_t trip : llvm::seq(trips))
      visit(b.index(trip));
  else
    b.forEach(b.index(trips), {}, [&](ValueRange trip, ValueRange) {
      visit(trip[0]);
      return Values();
    });
}
