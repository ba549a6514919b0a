// The part of the CUDA driver API that the runtime calls, declared here so that
// Mask builds without the toolkit. A test compares it with cuda.h.

#ifndef MASK_CUDA_RUNTIME_DRIVER_H
#define MASK_CUDA_RUNTIME_DRIVER_H

#include <stddef.h>
#include <stdint.h>

enum {
  // CU_JIT_ERROR_LOG_BUFFER
  MaskCudaErrorLog = 5,
  // CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES
  MaskCudaErrorLogSize = 6,
  // CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES
  MaskCudaMaxDynamicShared = 8,
  // CU_MEMPOOL_ATTR_RELEASE_THRESHOLD
  MaskCudaReleaseThreshold = 4,
};

// Each function's name and parameters. All return 0, or an error code.
#define MASK_CUDA_DRIVER_FUNCTIONS(F)                                          \
  F(cuGetErrorName, int error, const char **name)                              \
  F(cuInit, unsigned flags)                                                    \
  F(cuDeviceGet, int *device, int ordinal)                                     \
  F(cuDevicePrimaryCtxRetain, void **context, int device)                      \
  F(cuCtxGetCurrent, void **context)                                           \
  F(cuCtxSetCurrent, void *context)                                            \
  F(cuCtxGetId, void *context, unsigned long long *id)                         \
  F(cuCtxGetDevice, int *device)                                               \
  F(cuDeviceGetDefaultMemPool, void **pool, int device)                        \
  F(cuMemPoolGetAttribute, void *pool, int attribute, void *value)             \
  F(cuMemPoolSetAttribute, void *pool, int attribute, void *value)             \
  F(cuModuleLoadDataEx, void **module, const void *image, unsigned numOptions, \
    int *options, void **values)                                               \
  F(cuModuleUnload, void *module)                                              \
  F(cuModuleGetFunction, void **function, void *module, const char *name)      \
  F(cuFuncSetAttribute, void *function, int attribute, int value)              \
  F(cuLaunchKernel, void *function, unsigned gridX, unsigned gridY,            \
    unsigned gridZ, unsigned blockX, unsigned blockY, unsigned blockZ,         \
    unsigned sharedBytes, void *stream, void **parameters, void **extra)       \
  F(cuStreamSynchronize, void *stream)                                         \
  F(cuMemAllocAsync, uint64_t *address, size_t bytes, void *stream)            \
  F(cuMemFreeAsync, uint64_t address, void *stream)                            \
  F(cuMemcpyAsync, uint64_t to, uint64_t from, size_t bytes, void *stream)     \
  F(cuMemsetD16Async, uint64_t to, uint16_t value, size_t count, void *stream) \
  F(cuMemsetD32Async, uint64_t to, uint32_t value, size_t count, void *stream) \
  F(cuTensorMapEncodeTiled, void *map, int dataType, uint32_t rank,            \
    void *base, const uint64_t *sizes, const uint64_t *byteStrides,            \
    const uint32_t *box, const uint32_t *steps, int interleave, int swizzle,   \
    int promotion, int fill)

struct MaskCudaDriver {
#define MASK_CUDA_MEMBER(name, ...) int (*(name))(__VA_ARGS__);
  MASK_CUDA_DRIVER_FUNCTIONS(MASK_CUDA_MEMBER)
#undef MASK_CUDA_MEMBER
};

#endif // MASK_CUDA_RUNTIME_DRIVER_H
