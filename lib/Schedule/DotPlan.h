// Recognizes a contraction of narrow factors, and picks its instruction.

#ifndef MASK_LIB_SCHEDULE_DOTPLAN_H
#define MASK_LIB_SCHEDULE_DOTPLAN_H

#include "Groups.h"
#include "Target/DotInstructions.h"
#include "Words.h"

namespace mlir::mask {

/// One side of the product: `extend(narrow) + offset`, or the same with `-`.
struct DotFactor {
  BodyArray narrow;
  /// The same for the whole of a sum, as a zero point is.
  std::optional<BodyArray> offset;
  bool subtracts = false;
  WordFormat format;
  /// Whether the words are taken to hold unsigned factors.
  bool isStoredUnsigned = false;

  /// Whether those differ from the factors of the product.
  bool isShifted() const { return offset || format.flips; }
};

struct DotPlan {
  static std::optional<DotPlan> find(linalg::LinalgOp op, const Target &target);

  DotInstruction instruction;
  /// The second is the one that runs along the lanes.
  SmallVector<DotFactor, 2> factors;
  std::optional<GroupSum> groups;
};

} // namespace mlir::mask

#endif // MASK_LIB_SCHEDULE_DOTPLAN_H
