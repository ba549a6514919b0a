// The instructions that multiply several narrow factors in each lane.

#ifndef MASK_LIB_TARGET_DOTINSTRUCTIONS_H
#define MASK_LIB_TARGET_DOTINSTRUCTIONS_H

#include "Mask/IR/MaskOps.h"
#include "Mask/Target/Target.h"

namespace mlir::mask {

struct DotInstruction {
  enum Factors : uint8_t {
    Signed,
    Unsigned,
    /// The first operand is unsigned, and the second signed.
    Mixed,
    BFloat16
  };

  /// As in assembly.
  StringRef name;
  /// LLVM's intrinsics, each of which adds to the result of the one before.
  SmallVector<std::string, 2> intrinsics;
  Factors factors;
  unsigned factorBits;
  /// The products in each sum.
  int64_t depth;
  /// The rows that it multiplies with one vector.
  int64_t rows = 1;
  /// Whether it takes an accumulator.
  bool accumulates = true;
  /// Whether it takes subnormal numbers for zero.
  bool flushes = false;
  /// Whether its intrinsics are those of SVE.
  bool isScalable = false;

  /// The instructions for each product that is added to a lane.
  double getCost() const;
  /// What it does to one register, as a kind of `mask.inner_tiled`.
  InnerTileKind getKind(MLIRContext *context, const Target &target) const;
  /// Whether it takes factors with these signs, in one order or the other.
  bool takes(bool lhsUnsigned, bool rhsUnsigned) const;
};

/// Those that work on the target's whole vectors, and beat its plain products.
SmallVector<DotInstruction> getDotInstructions(const Target &target);

} // namespace mlir::mask

#endif // MASK_LIB_TARGET_DOTINSTRUCTIONS_H
