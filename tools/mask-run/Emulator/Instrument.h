// Rewrites NVVM IR so that the host can run it.

#ifndef MASK_RUN_EMULATOR_INSTRUMENT_H
#define MASK_RUN_EMULATOR_INSTRUMENT_H

#include "Block.h"
#include "llvm/IR/Function.h"

#include <deque>

namespace mlir::mask::run::emulator {

/// Makes each access go through `translate`, and each NVVM intrinsic through
/// `execute`. The code refers to what this adds to `instructions`.
void instrument(llvm::Function &function,
                std::deque<Instruction> &instructions);

} // namespace mlir::mask::run::emulator

#endif // MASK_RUN_EMULATOR_INSTRUMENT_H
