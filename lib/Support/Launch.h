// Builds the `gpu.launch` ops that kernels start out as.

#ifndef MASK_LIB_SUPPORT_LAUNCH_H
#define MASK_LIB_SUPPORT_LAUNCH_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::mask {

/// On the `gpu.alloc` for a constant, which one `gpu.memcpy` fills from a
/// global. The runtime keeps that copy from call to call.
constexpr StringLiteral kConstantCopyAttr = "mask.constant_copy";

/// One loop of a parallel nest.
struct GridLoop {
  Value begin;
  Value end;
  Value step;
};

/// How many iterations the nest has.
Value countIterations(ImplicitLocOpBuilder &b, ArrayRef<GridLoop> loops);

/// Launches a kernel in which each of `threads` threads a block takes
/// iterations of the nest until none is left, and nothing if there is none.
/// `body` runs with `b` inside the returned loop.
scf::ForOp launchGrid(ImplicitLocOpBuilder &b, ArrayRef<GridLoop> loops,
                      int64_t threads, function_ref<void(ValueRange)> body);

/// The two halves of that, for a kernel that picks one of several nests at run
/// time. `body` runs with `b` inside a kernel for `iterations`.
void launchFor(ImplicitLocOpBuilder &b, Value iterations, int64_t threads,
               function_ref<void(gpu::LaunchOp)> body);
scf::ForOp strideOver(ImplicitLocOpBuilder &b, gpu::LaunchOp op,
                      ArrayRef<GridLoop> loops, int64_t threads,
                      function_ref<void(ValueRange)> body);

/// Moves the ops from `first` to `last` into a kernel of one thread.
gpu::LaunchOp launchAlone(Operation *first, Operation *last);

/// Device memory, which `freeOnDevice` gives back.
Value allocateOnDevice(ImplicitLocOpBuilder &b, MemRefType type,
                       ValueRange sizes = {}, ValueRange symbols = {});
Operation *freeOnDevice(ImplicitLocOpBuilder &b, Value memory);
/// Device memory from the start of `function` to each of its returns.
Value allocateForCall(ImplicitLocOpBuilder &b, MemRefType type,
                      func::FuncOp function);
/// Copies between two contiguous memrefs, on the host or on the device.
void transfer(ImplicitLocOpBuilder &b, Value from, Value to);

/// Calls a function of the runtime, whose operands and result have LLVM's
/// types.
Value callRuntime(ImplicitLocOpBuilder &b, StringRef name, ValueRange operands,
                  Type result = nullptr);

/// A slot on the host's stack, at the start of the function around `b`.
Value allocateOnHost(ImplicitLocOpBuilder &b, MemRefType type);

} // namespace mlir::mask

#endif // MASK_LIB_SUPPORT_LAUNCH_H
