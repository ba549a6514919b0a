// What the files of the runtime share: the driver, its errors, and the context
// that the calling thread works in.

#ifndef MASK_CUDA_RUNTIME_CONTEXT_H
#define MASK_CUDA_RUNTIME_CONTEXT_H

#include "Driver.h"
#include "Mask/CUDARuntime.h"

#pragma GCC visibility push(hidden)

extern struct MaskCudaDriver driver;

/// No lock may be held, since a handler may jump out.
__attribute__((format(printf, 1, 2))) _Noreturn void fail(const char *format,
                                                          ...);
const char *getErrorName(int error);
void check(const char *function, int error);

#define CALL(function, ...) check(#function, driver.function(__VA_ARGS__))

/// One for each context that has been used.
struct Context {
  void *handle;
  /// A handle may be given out again, and this is not.
  unsigned long long id;
  /// What was unloaded, and is still to be freed in this context.
  struct Copy *_Atomic unused;
  struct Context *next;
};

/// The context that is current, or else the primary context of device 0. Opens
/// the driver at the first call.
struct Context *enter(void);

/// The kernels of one `gpu.binary`.
struct Module;

/// Loads them into the current context, unless they are there.
void *getDriverModule(struct Module *module);

#pragma GCC visibility pop

#endif // MASK_CUDA_RUNTIME_CONTEXT_H
