// The functions that MLIR's GPU host code calls, on the CUDA driver API. See
// docs/gpu-runtime.md. This header has those that a caller needs too.

#ifndef MASK_CUDA_RUNTIME_RUNTIME_H
#define MASK_CUDA_RUNTIME_RUNTIME_H

#include "Driver.h"

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/// A `driver` that is not null takes the place of libcuda, and must come before
/// any other call. `onError` must not return; without it, an error is printed
/// and ends the process with status 1.
void maskCudaConfigure(const struct MaskCudaDriver *driver,
                       void (*onError)(const char *message));

/// Returns null for 0 bytes.
void *mgpuMemAlloc(uint64_t bytes, void *stream, bool hostShared);
void mgpuMemFree(void *address, void *stream);
/// Either address may be the host's or the device's.
void mgpuMemcpy(void *to, const void *from, size_t bytes, void *stream);
void mgpuStreamSynchronize(void *stream);

#ifdef __cplusplus
} // extern "C"
#endif

#endif // MASK_CUDA_RUNTIME_RUNTIME_H
