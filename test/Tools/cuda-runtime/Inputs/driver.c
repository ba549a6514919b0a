// A stand-in for libcuda. Device memory is the host's, and a launch does
// nothing. It logs to stderr, and more so if MOCK_TRACE is set. The function
// that MOCK_FAIL names returns an error. A context or a stream is its name.

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static _Thread_local void *current;

static int fails(const char *function) {
  if (getenv("MOCK_TRACE"))
    fprintf(stderr, "%s in %s\n", function, current ? (char *)current : "none");
  const char *failing = getenv("MOCK_FAIL");
  return failing && strcmp(failing, function) == 0 ? 999 : 0;
}

static int inContext(const char *function) {
  return current ? fails(function) : 201;
}

int cuGetErrorName(int error, const char **name) {
  *name = error == 201 ? "CUDA_ERROR_INVALID_CONTEXT" : "CUDA_ERROR_UNKNOWN";
  return 0;
}

int cuInit(unsigned flags) { return fails(__func__); }

int cuDeviceGet(int *device, int ordinal) { return *device = 0; }

/// Only test/Benchmark/GPU/device.py asks, and only for the major version.
int cuDeviceGetAttribute(int *value, int attribute, int device) {
  *value = 9;
  return 0;
}

int cuDevicePrimaryCtxRetain(void **context, int device) {
  *context = "primary";
  return 0;
}

int cuCtxGetCurrent(void **context) {
  *context = current;
  return 0;
}

int cuCtxSetCurrent(void *context) {
  current = context;
  return 0;
}

int cuCtxGetId(void *context, unsigned long long *id) { return *id = 0; }

int cuCtxGetDevice(int *device) { return *device = 0; }

int cuDeviceGetDefaultMemPool(void **pool, int device) { return 0; }

int cuMemPoolGetAttribute(void *pool, int attribute, void *value) { return 0; }

int cuMemPoolSetAttribute(void *pool, int attribute, void *value) { return 0; }

int cuModuleLoadDataEx(void **module, const char *image, unsigned numOptions,
                       int *options, void **values) {
  const char *target = strstr(image, ".target");
  fprintf(stderr, "load %.*s\n", (int)strcspn(target, "\n"), target);
  *module = (void *)image;
  snprintf(values[0], (size_t)values[1], "the assembler's log");
  return inContext(__func__);
}

int cuModuleUnload(void *module) { return inContext(__func__); }

int cuModuleGetFunction(const void **function, void *module, const char *name) {
  *function = name;
  return inContext(__func__);
}

int cuFuncSetAttribute(const char *function, int attribute, int value) {
  fprintf(stderr, "attribute %d of %s = %d\n", attribute, function, value);
  return inContext(__func__);
}

int cuLaunchKernel(const char *function, unsigned gridX, unsigned gridY,
                   unsigned gridZ, unsigned blockX, unsigned blockY,
                   unsigned blockZ, unsigned sharedBytes, void *stream,
                   void **parameters, void **extra) {
  fprintf(stderr, "launch %s %ux%ux%u %ux%ux%u %u on %s\n", function, gridX,
          gridY, gridZ, blockX, blockY, blockZ, sharedBytes,
          stream ? (char *)stream : "default");
  return inContext(__func__);
}

int cuStreamSynchronize(void *stream) { return inContext(__func__); }

int cuMemAllocAsync(void **address, size_t bytes, void *stream) {
  return posix_memalign(address, 256, bytes) ? 2 : inContext(__func__);
}

int cuMemFreeAsync(void *address, void *stream) {
  free(address);
  return inContext(__func__);
}

int cuMemcpyAsync(void *to, const void *from, size_t bytes, void *stream) {
  memcpy(to, from, bytes);
  return inContext(__func__);
}

int cuMemsetD16Async(uint16_t *to, uint16_t value, size_t count, void *stream) {
  while (count-- > 0)
    *to++ = value;
  return inContext(__func__);
}

int cuMemsetD32Async(uint32_t *to, uint32_t value, size_t count, void *stream) {
  while (count-- > 0)
    *to++ = value;
  return inContext(__func__);
}

#ifndef TOO_OLD
int cuTensorMapEncodeTiled(void) { return inContext(__func__); }
#endif
