// The kinds of seeded random data.

#ifndef MASK_RUN_RANDOMDATA_H
#define MASK_RUN_RANDOMDATA_H

#include "Array.h"
#include "Sizes.h"

#include <random>

namespace mlir::mask::run {

class RandomData {
public:
  /// Parses the name of a kind, or a range `LOW..HIGH`.
  explicit RandomData(StringRef text);

  void addSymbolsTo(Binding &binding) const;
  void fill(Array &array, const Binding &binding,
            std::mt19937_64 &random) const;

private:
  enum class Kind { Signed, Positive, Negative, Whole, Special, Bits, Range };

  /// A number, or a size in symbols.
  struct Bound {
    double number = 0;
    std::optional<SizeExpr> size;
  };

  /// The lowest value, and the one past the highest.
  std::pair<double, double> getInterval(const Array &array,
                                        const Binding &binding) const;

  Kind kind;
  Bound low, high;
};

} // namespace mlir::mask::run

#endif // MASK_RUN_RANDOMDATA_H
