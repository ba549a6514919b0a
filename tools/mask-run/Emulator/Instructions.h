// What NVVM's intrinsics do, after the PTX manual. Each function takes a name
// without `llvm.nvvm.`, and returns nothing if it does not know it.

#ifndef MASK_RUN_EMULATOR_INSTRUCTIONS_H
#define MASK_RUN_EMULATOR_INSTRUCTIONS_H

#include "Block.h"
#include "llvm/ADT/bit.h"

namespace mlir::mask::run::emulator {

/// Special registers, barriers, fences, shuffles and votes.
Behavior decodeThreadInstruction(llvm::StringRef name);
/// Approximate math, and the libdevice functions that libm lacks.
Behavior decodeMathInstruction(llvm::StringRef name);
/// `cp.async`, mbarriers and tensor loads.
Behavior decodeCopyInstruction(llvm::StringRef name);
/// `ldmatrix` and `mma.sync`.
Behavior decodeMatrixInstruction(llvm::StringRef name);
/// `wgmma`. The name of its product is a text of inline PTX.
Behavior decodeWarpgroupInstruction(llvm::StringRef name);
/// `__assertfail` and `vprintf`.
Behavior decodeSystemCall(llvm::StringRef name);

/// Forgets the copies of the block that has just ended. Fails if one of them
/// could still use its shared memory.
void endCopies();
/// The same for its `wgmma` products.
void endProducts();

inline float asFloat(uint64_t bits) {
  return llvm::bit_cast<float>(static_cast<uint32_t>(bits));
}

inline uint64_t asBits(float value) { return llvm::bit_cast<uint32_t>(value); }

} // namespace mlir::mask::run::emulator

#endif // MASK_RUN_EMULATOR_INSTRUCTIONS_H
