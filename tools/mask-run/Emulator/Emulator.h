// Runs NVVM kernels on the host, to test them. See docs/gpu.md.

#ifndef MASK_RUN_EMULATOR_EMULATOR_H
#define MASK_RUN_EMULATOR_EMULATOR_H

#include "../../cuda-runtime/Driver.h"
#include "mlir/IR/BuiltinOps.h"

namespace mlir::mask::run::emulator {

/// Turns each `gpu.module` into a `gpu.binary` that `getDriver()` can load.
void embedKernels(ModuleOp module);

/// A CUDA driver whose device is the emulator.
MaskCudaDriver getDriver();

/// Whether blocks and threads run from the last to the first.
void setBackwards(bool backwards);

/// Fails unless the host has waited for all the work that it queued.
void expectIdle();

bool isDeviceAddress(const void *address);

/// Names the allocation around `start` in errors, and makes its bytes before
/// `start` inaccessible.
void nameAllocation(const void *start, std::string name);

} // namespace mlir::mask::run::emulator

#endif // MASK_RUN_EMULATOR_EMULATOR_H
