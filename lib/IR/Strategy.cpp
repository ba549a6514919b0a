#include "Mask/IR/Strategy.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

#include <array>

using namespace mlir;
using namespace mlir::mask;

/// In the order of the enum.
static constexpr std::array<StringRef, 6> kNames = {
    "auto", "mask", "peel", "overlap", "pad", "pad-mask"};

StringRef mask::stringifyStrategy(Strategy strategy) {
  return kNames[static_cast<size_t>(strategy)];
}

std::optional<Strategy> mask::symbolizeStrategy(StringRef name) {
  const auto *found = llvm::find(kNames, name);
  if (found == kNames.end())
    return std::nullopt;
  return static_cast<Strategy>(found - kNames.begin());
}

std::string mask::listStrategies() { return llvm::join(kNames, ", "); }
