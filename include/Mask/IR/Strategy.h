// The ways to treat a ragged edge.

#ifndef MASK_IR_STRATEGY_H
#define MASK_IR_STRATEGY_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/StringRef.h"

#include <cstdint>
#include <optional>
#include <string>

namespace mlir::mask {

/// How one ragged dimension is lowered. Every strategy gives the same result,
/// up to the order of a reduction that may be reordered.
enum class Strategy : uint8_t {
  /// The cheapest legal one for the target, the elements and the known sizes.
  Auto,
  /// One loop, with every access predicated. Always legal, and the smallest
  /// code, but full tiles pay for their masks too.
  Mask,
  /// Full tiles run without masks, and a separate remainder with them. Always
  /// legal; it costs a second copy of the body.
  Peel,
  /// The last tile moves back to end at the edge. Legal if there is one full
  /// tile and running a lane twice does no harm; it costs the repeated lanes.
  Overlap,
  /// The ragged tile is copied into static storage, which is accessed without
  /// masks. Legal if the copy cannot go stale; it costs the copy, and the work
  /// on the padding.
  Pad,
  /// As `Pad`, with the computation cut to the valid extent. It saves the work
  /// on the padding and costs a run-time bound.
  PadMask,
};

/// The name that options and attributes use, such as "pad-mask".
StringRef stringifyStrategy(Strategy strategy);
std::optional<Strategy> symbolizeStrategy(StringRef name);

/// All names, separated by commas, for an error message.
std::string listStrategies();

} // namespace mlir::mask

#endif // MASK_IR_STRATEGY_H
