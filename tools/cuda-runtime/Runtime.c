// All work goes to the default stream. That orders it after what the caller
// has queued there, and makes MLIR's stream for each launch cost nothing.

#include "Runtime.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static struct MaskCudaDriver driver;
static void (*errorHandler)(const char *message);
static void *context;

/// MLIR looks a kernel up right before each launch.
static _Thread_local const char *kernelName;

__attribute__((format(printf, 1, 2))) static _Noreturn void
fail(const char *format, ...) {
  char message[4096];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(message, sizeof(message), format, arguments);
  va_end(arguments);
  if (errorHandler)
    errorHandler(message);
  fprintf(stderr, "mask: error: %s\n", message);
  fflush(NULL);
  // `exit` would unload the modules, through the driver that just failed.
  _Exit(1);
}

static const char *getErrorName(int error) {
  const char *name = NULL;
  return driver.cuGetErrorName(error, &name) ? "an unknown error" : name;
}

static void check(const char *function, int error) {
  if (error)
    fail("%s failed with %s", function, getErrorName(error));
}

#define CALL(function, ...) check(#function, driver.function(__VA_ARGS__))

static void loadDriver(void) {
  void *library = dlopen("libcuda.so.1", RTLD_NOW);
  if (!library)
    fail("cannot load the CUDA driver: %s", dlerror());
#define LOAD(name, ...)                                                        \
  driver.name = (int (*)(__VA_ARGS__))dlsym(library, #name);                   \
  if (!driver.name)                                                            \
    fail("the CUDA driver is too old: it lacks %s", #name);
  MASK_CUDA_DRIVER_FUNCTIONS(LOAD)
#undef LOAD
}

static void initialize(void) {
  if (!driver.cuInit)
    loadDriver();
  CALL(cuInit, 0);
  CALL(cuCtxGetCurrent, &context);
  int device = 0;
  if (context) {
    CALL(cuCtxGetDevice, &device);
  } else {
    CALL(cuDeviceGet, &device, 0);
    CALL(cuDevicePrimaryCtxRetain, &context, device);
    CALL(cuCtxSetCurrent, context);
  }
  // By default the pool gives its memory back at each synchronization, so that
  // every call would pay for its temporaries again.
  void *pool = NULL;
  uint64_t keptBytes = UINT64_C(1) << 30;
  CALL(cuDeviceGetDefaultMemPool, &pool, device);
  CALL(cuMemPoolSetAttribute, pool, MaskCudaReleaseThreshold, &keptBytes);
}

/// Gives this thread a context.
static void enter(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, initialize);
  void *current = NULL;
  CALL(cuCtxGetCurrent, &current);
  if (!current)
    CALL(cuCtxSetCurrent, context);
}

void maskCudaConfigure(const struct MaskCudaDriver *replacement,
                       void (*onError)(const char *message)) {
  if (replacement)
    driver = *replacement;
  errorHandler = onError;
}

void *mgpuModuleLoad(const void *image, size_t bytes) {
  enter();
  char log[2048] = "";
  int options[] = {MaskCudaErrorLog, MaskCudaErrorLogSize};
  void *values[] = {log, (void *)sizeof(log)};
  void *module = NULL;
  int error = driver.cuModuleLoadDataEx(&module, image, 2, options, values);
  if (error)
    fail("cannot load the kernels: %s%s%s", getErrorName(error),
         *log ? "\n" : "", log);
  return module;
}

/// The driver optimizes fully, whatever level the object names.
void *mgpuModuleLoadJIT(const char *assembly, int level) {
  return mgpuModuleLoad(assembly, 0);
}

/// This runs at exit, when the driver may have shut down already.
void mgpuModuleUnload(void *module) { (void)driver.cuModuleUnload(module); }

void *mgpuModuleGetFunction(void *module, const char *name) {
  enter();
  void *function = NULL;
  int error = driver.cuModuleGetFunction(&function, module, name);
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
    error = driver.cuLaunchKernel(function, saturate(gridX), saturate(gridY),
                                  saturate(gridZ), saturate(blockX),
                                  saturate(blockY), saturate(blockZ),
                                  sharedBytes, NULL, parameters, extra);
  if (error)
    fail("cannot launch the kernel '%s' with %" PRId64 "x%" PRId64 "x%" PRId64
         " blocks of %" PRId64 "x%" PRId64 "x%" PRId64
         " threads and %d bytes of dynamic shared memory: %s",
         kernelName, gridX, gridY, gridZ, blockX, blockY, blockZ, sharedBytes,
         getErrorName(error));
}

void *mgpuStreamCreate(void) { return NULL; }

void mgpuStreamDestroy(void *stream) {}

void mgpuStreamSynchronize(void *stream) {
  enter();
  int error = driver.cuStreamSynchronize(NULL);
  if (error && kernelName)
    fail("the kernel '%s', or work before it, failed with %s", kernelName,
         getErrorName(error));
  check("cuStreamSynchronize", error);
  kernelName = NULL;
}

void *mgpuMemAlloc(uint64_t bytes, void *stream, bool hostShared) {
  if (hostShared)
    fail("memory that is shared with the host is not supported");
  if (bytes == 0)
    return NULL;
  enter();
  uint64_t address = 0;
  int error = driver.cuMemAllocAsync(&address, bytes, NULL);
  if (error)
    fail("cannot allocate %" PRIu64 " bytes of device memory: %s", bytes,
         getErrorName(error));
  return (void *)address;
}

void mgpuMemFree(void *address, void *stream) {
  enter();
  if (address)
    CALL(cuMemFreeAsync, (uint64_t)address, NULL);
}

void mgpuMemcpy(void *to, const void *from, size_t bytes, void *stream) {
  enter();
  if (bytes > 0)
    CALL(cuMemcpyAsync, (uint64_t)to, (uint64_t)from, bytes, NULL);
}

void mgpuMemset16(void *to, uint16_t value, size_t count, void *stream) {
  enter();
  if (count > 0)
    CALL(cuMemsetD16Async, (uint64_t)to, value, count, NULL);
}

void mgpuMemset32(void *to, uint32_t value, size_t count, void *stream) {
  enter();
  if (count > 0)
    CALL(cuMemsetD32Async, (uint64_t)to, value, count, NULL);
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
