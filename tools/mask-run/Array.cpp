#include "Array.h"

#include "Error.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "llvm/ADT/APFloat.h"
#include "llvm/Support/InterleavedRange.h"
#include "llvm/Support/MathExtras.h"

#include <array>
#include <charconv>
#include <cmath>
#include <cstring>

using namespace mlir;
using namespace mlir::mask::run;

static unsigned getWidth(Type type) {
  return type.isIndex() ? 64 : type.getIntOrFloatBitWidth();
}

bool Array::supportsElement(Type type) {
  return isa<IndexType, Float16Type, BFloat16Type, Float32Type, Float64Type>(
             type) ||
         (isa<FloatType>(type) && getWidth(type) == 8) ||
         (type.isInteger() && getWidth(type) >= 1 && getWidth(type) <= 64);
}

int64_t Array::getElementSize(Type type) {
  return llvm::bit_ceil(llvm::divideCeil(getWidth(type), 8U));
}

Array::Array(Type element, ArrayRef<int64_t> shape)
    : element(element), elementSize(getElementSize(element)),
      elementWidth(getWidth(element)), shape(shape) {
  if (auto type = dyn_cast<FloatType>(element))
    semantics = &type.getFloatSemantics();
  // An empty array counts too, so that its strides cannot overflow.
  int64_t span = elementSize;
  for (int64_t extent : shape) {
    if (llvm::MulOverflow(span, std::max<int64_t>(extent, 1), span) ||
        span > kMaxArrayBytes)
      fail("the shape ", formatShape(shape), " is past the limit of 4 GiB");
    numElements *= extent;
  }
  bytes.resize(numElements * elementSize);
}

uint64_t Array::getBits(int64_t index) const {
  uint64_t bits = 0;
  std::memcpy(&bits, &bytes[index * elementSize], elementSize);
  return bits & llvm::maxUIntN(elementWidth);
}

void Array::setBits(int64_t index, uint64_t bits) {
  bits &= llvm::maxUIntN(elementWidth);
  std::memcpy(&bytes[index * elementSize], &bits, elementSize);
}

double Array::getFloat(int64_t index) const {
  uint64_t bits = getBits(index);
  if (elementWidth == 32)
    return llvm::bit_cast<float>(static_cast<uint32_t>(bits));
  return APFloat(*semantics, APInt(elementWidth, bits)).convertToDouble();
}

void Array::setFloat(int64_t index, double value) {
  if (elementWidth == 32) {
    setBits(index, llvm::bit_cast<uint32_t>(static_cast<float>(value)));
    return;
  }
  APFloat rounded(value);
  bool losesInfo = false;
  rounded.convert(*semantics, APFloat::rmNearestTiesToEven, &losesInfo);
  setBits(index, rounded.bitcastToAPInt().getZExtValue());
}

/// The shortest text that reads back as `value`.
template <typename Float>
static std::string formatFloat(Float value) {
  std::array<char, 32> text;
  return {text.begin(), std::to_chars(text.begin(), text.end(), value).ptr};
}

std::string Array::formatElement(int64_t index) const {
  if (!isFloat()) {
    if (elementWidth == 1 || element.isUnsignedInteger())
      return std::to_string(getBits(index));
    return std::to_string(llvm::SignExtend64(getBits(index), elementWidth));
  }
  double value = getFloat(index);
  if (std::isnan(value))
    return "nan";
  return element.isF64() ? formatFloat(value)
                         : formatFloat(static_cast<float>(value));
}

static void printNested(raw_ostream &os, const Array &array,
                        ArrayRef<int64_t> shape, int64_t &next) {
  if (shape.empty()) {
    os << array.formatElement(next++);
    return;
  }
  os << "[";
  llvm::interleaveComma(llvm::seq(shape.front()), os, [&](int64_t) {
    printNested(os, array, shape.drop_front(), next);
  });
  os << "]";
}

void Array::print(raw_ostream &os) const {
  os << formatShape(shape) << (shape.empty() ? "" : "x") << element << " = ";
  int64_t next = 0;
  printNested(os, *this, shape, next);
}

std::string mask::run::formatShape(ArrayRef<int64_t> shape) {
  return concat(llvm::interleaved(shape, "x"));
}

/// The relative and the absolute bound for elements of about 1.
static std::pair<double, double> getUnitBounds(Type element) {
  if (element.isF64())
    return {1e-11, 1e-12};
  if (element.isF32())
    return {1e-4, 1e-5};
  // One step of an 8-bit float is up to a quarter of it.
  if (getWidth(element) == 8)
    return {0.25, 0.125};
  return element.isF16() ? std::pair(1e-2, 1e-2) : std::pair(5e-2, 5e-2);
}

/// `bound` for an array like `expected`.
static double scaleAbsoluteBound(double bound, const Array &expected) {
  std::vector<double> sizes;
  for (int64_t i : llvm::seq(expected.isFloat() ? expected.size() : 0))
    if (std::isfinite(expected.getFloat(i)))
      sizes.push_back(std::abs(expected.getFloat(i)));
  if (sizes.empty())
    return bound;
  // The median, so that one huge element does not excuse the others.
  auto median = sizes.begin() + (static_cast<int64_t>(sizes.size()) - 1) / 2;
  std::nth_element(sizes.begin(), median, sizes.end());
  // A small result may be what is left of large terms, and have their error. So
  // the bound shrinks only as far as it must to tell the result from nothing.
  return std::min(bound * std::max(1.0, *median),
                  std::max(bound, 1e-2) * *llvm::max_element(sizes));
}

std::pair<double, double> Tolerance::getBounds(const Array &expected) const {
  auto [ratio, distance] = getUnitBounds(expected.getElementType());
  return {relative.value_or(ratio),
          absolute ? *absolute : scaleAbsoluteBound(distance, expected)};
}

static bool isClose(double actual, double expected, double relative,
                    double absolute) {
  if (std::isnan(actual) || std::isnan(expected))
    return std::isnan(actual) && std::isnan(expected);
  if (std::isinf(expected) || (relative == 0 && absolute == 0))
    return actual == expected && std::signbit(actual) == std::signbit(expected);
  return std::abs(actual - expected) <=
         absolute + (relative * std::abs(expected));
}

void mask::run::expectEqual(const Array &actual, const Array &expected,
                            Tolerance tolerance) {
  if (actual.getShape() != expected.getShape())
    fail("has the shape ", formatShape(actual.getShape()),
         ", but the reference has ", formatShape(expected.getShape()));
  if (actual.getBytes() == expected.getBytes())
    return;

  auto [relative, absolute] = tolerance.getBounds(expected);
  for (int64_t i = 0, e = actual.size(); i < e; ++i) {
    if (actual.getBits(i) == expected.getBits(i) ||
        (actual.isFloat() &&
         isClose(actual.getFloat(i), expected.getFloat(i), relative, absolute)))
      continue;
    SmallVector<int64_t> position =
        delinearize(i, computeSuffixProduct(actual.getShape()));
    fail("element ", llvm::interleaved_array(position), " is ",
         actual.formatElement(i), ", but the reference has ",
         expected.formatElement(i));
  }
}
