#include "Corrections.h"

using namespace mlir;
using namespace mlir::mask;

static bool isZen(const Target &target) {
  return StringRef(target.getSpec().cpu).starts_with("znver");
}

/// The cores whose gathers Intel's microcode against Downfall serializes.
/// Those from Alder Lake and Sapphire Rapids on, which all have the
/// `serialize` instruction, are not affected.
static bool hasDownfallMicrocode(const Target &target) {
  return target.hasFeature("fast-gather") && !target.hasFeature("serialize");
}

std::optional<double> mask::getCorrectedCost(const Target &target,
                                             AccessKind kind, int64_t lanes,
                                             int64_t registers) {
  if (!target.getTriple().isX86())
    return std::nullopt;
  switch (kind) {
  case AccessKind::MaskedLoad:
    // As fast as a plain load on Zen 3 and Zen 5; LLVM says 2 for AVX2.
    return registers;
  case AccessKind::MaskedStore:
    // 18 cycles on Zen 3, where LLVM says 8. A CPU that is named by its level,
    // such as x86-64-v3, may well be one.
    if (!target.hasFeature("avx512f") &&
        (isZen(target) ||
         StringRef(target.getSpec().cpu).starts_with("x86-64")))
      return 18 * registers;
    return std::nullopt;
  case AccessKind::Gather:
    // LLVM says one cycle a lane on every CPU. An Ice Lake took 1.7 times as
    // long as loading lane by lane, and Zen runs gathers in microcode.
    if (isZen(target) || hasDownfallMicrocode(target))
      return 3 * lanes;
    return std::nullopt;
  default:
    return std::nullopt;
  }
}

std::optional<int64_t> mask::getCorrectedCacheBytes(const Target &target,
                                                    int level) {
  // LLVM gives every x86 CPU the 256 KiB of a Haswell. Zen 1 to 3 have 512 KiB,
  // and server cores with AVX-512 at least 1 MiB.
  if (level != 2)
    return std::nullopt;
  if (target.hasFeature("avx512f"))
    return 1 << 20;
  if (isZen(target))
    return 512 << 10;
  return std::nullopt;
}
