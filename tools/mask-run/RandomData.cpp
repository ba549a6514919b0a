#include "RandomData.h"

#include "Error.h"
#include "llvm/ADT/StringSwitch.h"

#include <array>
#include <cmath>

using namespace mlir;
using namespace mlir::mask::run;

RandomData::RandomData(StringRef text)
    : kind(llvm::StringSwitch<Kind>(text)
               .Case("signed", Kind::Signed)
               .Case("positive", Kind::Positive)
               .Case("negative", Kind::Negative)
               .Case("whole", Kind::Whole)
               .Case("special", Kind::Special)
               .Case("bits", Kind::Bits)
               .Default(Kind::Range)) {
  auto parseBound = [](StringRef part, Bound &bound) {
    if (!part.getAsDouble(bound.number))
      return std::isfinite(bound.number);
    bound.size = SizeExpr::parse(part);
    return bound.size.has_value();
  };
  auto [from, to] = text.split("..");
  if (kind == Kind::Range && !(parseBound(from, low) && parseBound(to, high)))
    fail("unknown data '", text,
         "'; choose signed, positive, negative, whole, special, bits or a "
         "range LOW..HIGH");
}

void RandomData::addSymbolsTo(Binding &binding) const {
  for (const Bound *bound : {&low, &high})
    if (bound->size)
      bound->size->addSymbolsTo(binding);
}

std::pair<double, double>
RandomData::getInterval(const Array &array, const Binding &binding) const {
  using Interval = std::pair<double, double>;
  auto evaluate = [&](const Bound &bound) {
    return bound.size ? static_cast<double>(bound.size->evaluate(binding))
                      : bound.number;
  };
  switch (kind) {
  case Kind::Positive:
    return array.isFloat() ? Interval(0.5, 2) : Interval(1, 100);
  case Kind::Negative:
    return array.isFloat() ? Interval(-2, -0.5) : Interval(-100, 0);
  case Kind::Whole:
    return {-4, 5};
  case Kind::Range:
    return {evaluate(low), std::max(evaluate(low), evaluate(high))};
  default:
    return array.isFloat() ? Interval(-1, 1) : Interval(-100, 100);
  }
}

static void setSpecial(Array &array, int64_t index, uint64_t choice) {
  if (array.isFloat()) {
    std::array<double, 5> values = {NAN, INFINITY, -INFINITY, 0.0, -0.0};
    array.setFloat(index, values[choice % values.size()]);
    return;
  }
  uint64_t lowest = uint64_t{1} << (array.getElementWidth() - 1);
  std::array<uint64_t, 4> values = {lowest, lowest - 1, 0, ~uint64_t{0}};
  array.setBits(index, values[choice % values.size()]);
}

void RandomData::fill(Array &array, const Binding &binding,
                      std::mt19937_64 &random) const {
  auto [from, to] = getInterval(array, binding);
  if (!array.isFloat() && (from < -0x1p63 || to > 0x1p63 || from >= 0x1p63))
    fail("the range of the data does not fit in 64 bits");
  for (int64_t i = 0, e = array.size(); i < e; ++i) {
    // Not a standard distribution: those differ between C++ libraries.
    double unit = static_cast<double>(random() >> 11) * 0x1p-53;
    double value = from + ((to - from) * unit);
    if (kind == Kind::Bits)
      array.setBits(i, random());
    else if (kind == Kind::Special && random() % 8 == 0)
      setSpecial(array, i, random());
    else if (array.isFloat())
      array.setFloat(i, kind == Kind::Whole ? std::floor(value) : value);
    else
      array.setBits(i, static_cast<int64_t>(std::floor(value)));
  }
}
