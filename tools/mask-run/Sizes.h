// Sizes in symbols, and the sweep over their values.

#ifndef MASK_RUN_SIZES_H
#define MASK_RUN_SIZES_H

#include "mlir/Support/LLVM.h"

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace mlir::mask::run {

/// A value for each symbol.
using Binding = std::map<std::string, int64_t>;

/// Such as `m=3 n=17`.
std::string formatBinding(const Binding &binding);

/// A sum of numbers and multiples of symbols, such as `2n+k-1`.
class SizeExpr {
public:
  static std::optional<SizeExpr> parse(StringRef text);

  int64_t evaluate(const Binding &binding) const;
  void addSymbolsTo(Binding &binding) const;

private:
  struct Term {
    int64_t factor;
    /// Empty in a constant.
    std::string symbol;
  };
  std::vector<Term> terms;
};

/// The bindings of `symbols` to run. Each of `lists` is a `--sizes` option.
/// Gives every combination, or a sample if there are more than `maxCases`.
std::vector<Binding> sweepSizes(const Binding &symbols,
                                ArrayRef<std::string> lists, size_t maxCases,
                                uint64_t seed);

} // namespace mlir::mask::run

#endif // MASK_RUN_SIZES_H
