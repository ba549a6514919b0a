// The arithmetic that `mma.sync` and `wgmma` share.

#ifndef MASK_RUN_EMULATOR_TENSORCORE_H
#define MASK_RUN_EMULATOR_TENSORCORE_H

#include "Block.h"

namespace mlir::mask::run::emulator {

/// The value of each bit pattern of `f16`, or of `bf16`.
const float *getHalfValues(bool isBFloat);

/// The manual leaves the rounding of a sum of products open. Cards round it
/// toward zero, and give no -0.
float truncateSum(double sum);

/// An instruction that all 32 lanes of a warp must reach together.
Behavior acrossFullWarp(std::function<void(Lanes)> exchange);

} // namespace mlir::mask::run::emulator

#endif // MASK_RUN_EMULATOR_TENSORCORE_H
