// What a caller of code for a GPU needs of libMaskCUDARuntime. It is plain C,
// and needs no header of CUDA or LLVM. See docs/gpu.md.

#ifndef MASK_CUDARUNTIME_H
#define MASK_CUDARUNTIME_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct MaskCudaDriver;

/// `onError` gets the message of any later error, and must not return. Without
/// it, an error is printed and ends the process with status 1. `driver` is null
/// unless a test takes the place of libcuda, before any other call.
void maskCudaConfigure(const struct MaskCudaDriver *driver,
                       void (*onError)(const char *message));

/// Queues the work of this thread's later calls on `stream`, a `CUstream` or
/// `cudaStream_t`. Unless `waits`, they return as soon as it is queued. A
/// thread starts with the default stream, which is null, and waits.
void maskCudaSetStream(void *stream, bool waits);

// Below, a null `stream` stands for the thread's.

/// Returns null for 0 bytes.
void *mgpuMemAlloc(uint64_t bytes, void *stream, bool hostShared);
void mgpuMemFree(void *address, void *stream);
/// Either address may be the host's or the device's.
void mgpuMemcpy(void *to, const void *from, size_t bytes, void *stream);
void mgpuStreamSynchronize(void *stream);

#ifdef __cplusplus
} // extern "C"
#endif

#endif // MASK_CUDARUNTIME_H
