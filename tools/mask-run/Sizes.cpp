#include "Sizes.h"

#include "Error.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MathExtras.h"

#include <random>

using namespace mlir;
using namespace mlir::mask::run;

using SizeLists = std::map<std::string, std::vector<int64_t>>;

constexpr int64_t kMaxListLength = 100000;

std::string mask::run::formatBinding(const Binding &binding) {
  SmallVector<std::string> parts;
  for (const auto &[symbol, value] : binding)
    parts.push_back(concat(symbol, "=", value));
  return llvm::join(parts, " ");
}

std::optional<SizeExpr> SizeExpr::parse(StringRef text) {
  SizeExpr expr;
  do {
    bool negative = text.consume_front("-");
    if (!negative && !expr.terms.empty() && !text.consume_front("+"))
      return std::nullopt;
    StringRef digits = text.take_while(llvm::isDigit);
    StringRef symbol = text.drop_front(digits.size()).take_while(llvm::isAlpha);
    int64_t factor = 1;
    if (digits.empty() ? symbol.empty() : digits.getAsInteger(10, factor))
      return std::nullopt;
    expr.terms.push_back({negative ? -factor : factor, symbol.str()});
    text = text.drop_front(digits.size() + symbol.size());
  } while (!text.empty());
  return expr;
}

int64_t SizeExpr::evaluate(const Binding &binding) const {
  int64_t sum = 0;
  for (const auto &[factor, symbol] : terms) {
    int64_t term = symbol.empty() ? 1 : binding.at(symbol);
    if (llvm::MulOverflow(term, factor, term) ||
        llvm::AddOverflow(sum, term, sum))
      fail("a size does not fit in 64 bits");
  }
  return sum;
}

void SizeExpr::addSymbolsTo(Binding &binding) const {
  for (const Term &term : terms)
    if (!term.symbol.empty())
      binding.try_emplace(term.symbol);
}

/// Parses `0,1,7..9`.
static std::vector<int64_t> parseList(StringRef text) {
  std::vector<int64_t> sizes;
  for (StringRef item : llvm::split(text, ',')) {
    auto [from, to] = item.split("..");
    int64_t first = 0;
    int64_t last = 0;
    if (from.getAsInteger(10, first) ||
        (item.contains("..") ? to : from).getAsInteger(10, last) ||
        last < first)
      fail("--sizes expects numbers and ranges such as 0,1,7..9, but got '",
           item, "'");
    int64_t length = 0;
    if (llvm::SubOverflow(last, first, length) || length >= kMaxListLength)
      fail("--sizes takes a range of at most ", kMaxListLength, " numbers");
    for (int64_t step : llvm::seq_inclusive<int64_t>(0, length))
      sizes.push_back(first + step);
  }
  return sizes;
}

static SizeLists getSizeLists(const Binding &symbols,
                              ArrayRef<std::string> lists) {
  // Around the usual tile edges; smaller where many sizes multiply.
  std::vector<int64_t> common =
      parseList(symbols.size() <= 3 ? "0..5,7..9,15..17,31..33,63..65,100,131"
                                    : "0..5,7..9,16,17");
  SizeLists result;
  for (StringRef list : lists) {
    auto [symbol, values] = list.split('=');
    if (!list.contains('='))
      common = parseList(list);
    else if (symbols.count(symbol.str()) != 0)
      result[symbol.str()] = parseList(values);
    else
      fail("--sizes names '", symbol, "', but no argument has that symbol");
  }
  for (const std::string &symbol : llvm::make_first_range(symbols))
    result.try_emplace(symbol, common);
  return result;
}

static std::vector<Binding> getAllCombinations(const SizeLists &lists) {
  std::vector<Binding> bindings(1);
  for (const auto &[symbol, sizes] : lists) {
    std::vector<Binding> longer;
    for (const Binding &binding : bindings)
      for (int64_t size : sizes)
        longer.emplace_back(binding)[symbol] = size;
    bindings = std::move(longer);
  }
  return bindings;
}

/// Each symbol goes through its whole list again and again, in a new order
/// each time, so no size is left out.
static std::vector<Binding> sample(SizeLists lists, size_t count,
                                   uint64_t seed) {
  std::mt19937_64 random(seed);
  std::vector<Binding> bindings(count);
  for (auto &[symbol, sizes] : lists) {
    for (size_t i = 0; i < count; ++i) {
      if (i % sizes.size() == 0)
        llvm::shuffle(sizes.begin(), sizes.end(), random);
      bindings[i][symbol] = sizes[i % sizes.size()];
    }
  }
  return bindings;
}

std::vector<Binding> mask::run::sweepSizes(const Binding &symbols,
                                           ArrayRef<std::string> lists,
                                           size_t maxCases, uint64_t seed) {
  SizeLists sizeLists = getSizeLists(symbols, lists);
  size_t combinations = 1;
  maxCases = std::clamp<size_t>(maxCases, 1, kMaxListLength);
  for (const std::vector<int64_t> &sizes : llvm::make_second_range(sizeLists)) {
    combinations = llvm::SaturatingMultiply(combinations, sizes.size());
    maxCases = std::max(maxCases, sizes.size());
  }
  return combinations <= maxCases ? getAllCombinations(sizeLists)
                                  : sample(sizeLists, maxCases, seed);
}
