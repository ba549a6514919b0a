// Queues launches, copies and allocations. Each thread has one stream, which
// `mgpuStreamCreate` hands out, so all its work is in order.

#include "Context.h"

#include <inttypes.h>

static _Thread_local void *threadStream;
static _Thread_local bool skipsLastWait;
/// Whether the thread has queued work since it last waited.
static _Thread_local bool isBusy;
/// MLIR looks a kernel up right before each launch.
static _Thread_local const char *kernelName;

void maskCudaSetStream(void *stream, bool waits) {
  threadStream = stream;
  skipsLastWait = !waits;
}

static void *getStream(void *stream) { return stream ? stream : threadStream; }

/// The stream for work that a caller must wait for.
static void *queueOn(void *stream) {
  isBusy = true;
  return getStream(stream);
}

void *mgpuModuleGetFunction(struct Module *module, const char *name) {
  void *loaded = getDriverModule(module);
  void *function = NULL;
  int error = driver.cuModuleGetFunction(&function, loaded, name);
  if (error)
    fail("cannot find the kernel '%s': %s", name, getErrorName(error));
  kernelName = name;
  return function;
}

/// A size that the driver refuses stays one, where a cast might mend it.
static unsigned saturate(int64_t size) {
  return size < 0 || size > UINT32_MAX ? UINT32_MAX : (unsigned)size;
}

void mgpuLaunchKernel(void *function, int64_t gridX, int64_t gridY,
                      int64_t gridZ, int64_t blockX, int64_t blockY,
                      int64_t blockZ, int32_t sharedBytes, void *stream,
                      void **parameters, void **extra, size_t numParameters) {
  int error = 0;
  if (sharedBytes > 0)
    error = driver.cuFuncSetAttribute(function, MaskCudaMaxDynamicShared,
                                      sharedBytes);
  if (!error)
    error = driver.cuLaunchKernel(
        function, saturate(gridX), saturate(gridY), saturate(gridZ),
        saturate(blockX), saturate(blockY), saturate(blockZ), sharedBytes,
        queueOn(stream), parameters, extra);
  if (error)
    fail("cannot launch the kernel '%s' with %" PRId64 "x%" PRId64 "x%" PRId64
         " blocks of %" PRId64 "x%" PRId64 "x%" PRId64
         " threads and %d bytes of dynamic shared memory: %s",
         kernelName, gridX, gridY, gridZ, blockX, blockY, blockZ, sharedBytes,
         getErrorName(error));
}

void *mgpuStreamCreate(void) { return threadStream; }

void mgpuStreamDestroy(void *stream) {}

void mgpuStreamSynchronize(void *stream) {
  enter();
  int error = driver.cuStreamSynchronize(getStream(stream));
  if (error && kernelName)
    fail("the kernel '%s', or work before it, failed with %s", kernelName,
         getErrorName(error));
  check("cuStreamSynchronize", error);
  kernelName = NULL;
  isBusy = false;
}

/// Compiled code calls this before it returns.
void maskCudaEndCall(void) {
  if (isBusy && !skipsLastWait)
    mgpuStreamSynchronize(NULL);
  // The name is in a library that may be unloaded before the next wait.
  kernelName = NULL;
}

void *mgpuMemAlloc(uint64_t bytes, void *stream, bool hostShared) {
  if (hostShared)
    fail("memory that is shared with the host is not supported");
  if (bytes == 0)
    return NULL;
  enter();
  uint64_t address = 0;
  int error = driver.cuMemAllocAsync(&address, bytes, queueOn(stream));
  if (error)
    fail("cannot allocate %" PRIu64 " bytes of device memory: %s", bytes,
         getErrorName(error));
  return (void *)address;
}

void mgpuMemFree(void *address, void *stream) {
  if (!address)
    return;
  enter();
  CALL(cuMemFreeAsync, (uint64_t)address, getStream(stream));
}

void mgpuMemcpy(void *to, const void *from, size_t bytes, void *stream) {
  enter();
  if (bytes > 0)
    CALL(cuMemcpyAsync, (uint64_t)to, (uint64_t)from, bytes, queueOn(stream));
}

void mgpuMemset16(void *to, uint16_t value, size_t count, void *stream) {
  enter();
  if (count > 0)
    CALL(cuMemsetD16Async, (uint64_t)to, value, count, queueOn(stream));
}

void mgpuMemset32(void *to, uint32_t value, size_t count, void *stream) {
  enter();
  if (count > 0)
    CALL(cuMemsetD32Async, (uint64_t)to, value, count, queueOn(stream));
}

void mgpuTensorMapEncodeTiled(void *map, int dataType, uint32_t rank,
                              void *base, const uint64_t *sizes,
                              const uint64_t *byteStrides, const uint32_t *box,
                              const uint32_t *steps, int interleave,
                              int swizzle, int promotion, int fill) {
  enter();
  CALL(cuTensorMapEncodeTiled, map, dataType, rank, base, sizes, byteStrides,
       box, steps, interleave, swizzle, promotion, fill);
}
