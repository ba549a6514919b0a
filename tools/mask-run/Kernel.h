// Compiles a function to machine code in this process.

#ifndef MASK_RUN_KERNEL_H
#define MASK_RUN_KERNEL_H

#include "Device.h"
#include "Program.h"
#include "mlir/ExecutionEngine/ExecutionEngine.h"

namespace mlir::mask::run {

struct Kernel {
  /// How reports call it: "reference", or the pipeline options.
  std::string label;
  Signature signature;
  std::unique_ptr<ExecutionEngine> engine;
  /// Takes a pointer to each argument, then one to the results.
  void (*entry)(void **);
  /// Gives the program's mutable globals their first values again, and frees
  /// the workspace that it keeps between calls.
  void (*reset)();
  Gpu gpu = Gpu::None;
  /// Whether it was compiled under `reassociate=false`.
  bool isOrdered = false;
};

/// Compiles with `mask-lower-to-llvm` under `options`, or with `passes` if any.
/// LLVM is several times quicker if it need not `optimize`.
Kernel compile(const Program &program, StringRef options, StringRef passes,
               bool optimize);

/// Compiles with `mask-lower-to-nvvm` under `options`, or with `passes` if any.
/// A program that already launches kernels takes upstream's lowering instead.
Kernel compileForGpu(const Program &program, StringRef options,
                     StringRef passes, Gpu gpu);

/// Compiles with `mask-lower-to-nd-vector` under `options`, or with `passes` if
/// any. The reference's lowering stands for the back end.
Kernel compileThroughNDVectors(const Program &program, StringRef options,
                               StringRef passes, bool optimize);

/// Compiles with `mask-lower-to-loops`, upstream's lowering and libm. It is
/// worth the time to `optimize` only for a timing. If `isOrdered`, narrow sums
/// round at each step, as they do under `reassociate=false`.
Kernel compileReference(const Program &program, bool optimize,
                        bool isOrdered = false);

/// Loads `lowered`, the LLVM dialect that another compiler made of `program`.
Kernel loadOracle(const Program &program, ModuleOp lowered);

} // namespace mlir::mask::run

#endif // MASK_RUN_KERNEL_H
