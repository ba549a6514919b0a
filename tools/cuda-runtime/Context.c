#include "Context.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

struct MaskCudaDriver driver;
static void (*errorHandler)(const char *message);
static struct Context *_Atomic contexts;

/// Why the driver cannot be used, if it cannot.
static char driverProblem[1024];

void maskCudaConfigure(const struct MaskCudaDriver *replacement,
                       void (*onError)(const char *message)) {
  if (replacement)
    driver = *replacement;
  errorHandler = onError;
}

void fail(const char *format, ...) {
  char message[4096];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(message, sizeof(message), format, arguments);
  va_end(arguments);
  if (errorHandler)
    errorHandler(message);
  fprintf(stderr, "mask: error: %s\n", message);
  fflush(NULL);
  // `exit` would run the program's destructors beside its other threads.
  _Exit(1);
}

const char *getErrorName(int error) {
  const char *name = NULL;
  return driver.cuGetErrorName(error, &name) ? "an unknown error" : name;
}

void check(const char *function, int error) {
  if (error)
    fail("%s failed with %s", function, getErrorName(error));
}

#define REFUSE(...)                                                            \
  return (void)snprintf(driverProblem, sizeof(driverProblem), __VA_ARGS__)

static void openDriver(void) {
  if (!driver.cuInit) {
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
    if (!library)
      REFUSE("cannot load the CUDA driver: %s", dlerror());
#define LOAD(name, ...)                                                        \
  driver.name = (int (*)(__VA_ARGS__))dlsym(library, #name);                   \
  if (!driver.name)                                                            \
    REFUSE("the CUDA driver is too old: it lacks %s", #name);
    MASK_CUDA_DRIVER_FUNCTIONS(LOAD)
#undef LOAD
  }
  int error = driver.cuInit(0);
  if (error)
    REFUSE("cuInit failed with %s", getErrorName(error));
}

/// By default the device's pool gives its memory back at each synchronization,
/// so that every call would pay for its temporaries again.
static void keepPoolMemory(void) {
  int device = 0;
  void *pool = NULL;
  uint64_t keptBytes = 0;
  const uint64_t wanted = UINT64_C(1) << 30;
  CALL(cuCtxGetDevice, &device);
  CALL(cuDeviceGetDefaultMemPool, &pool, device);
  CALL(cuMemPoolGetAttribute, pool, MaskCudaReleaseThreshold, &keptBytes);
  if (keptBytes < wanted)
    CALL(cuMemPoolSetAttribute, pool, MaskCudaReleaseThreshold,
         (void *)&wanted);
}

struct Context *enter(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, openDriver);
  if (*driverProblem)
    fail("%s", driverProblem);

  void *handle = NULL;
  CALL(cuCtxGetCurrent, &handle);
  if (!handle) {
    int device = 0;
    CALL(cuDeviceGet, &device, 0);
    CALL(cuDevicePrimaryCtxRetain, &handle, device);
    CALL(cuCtxSetCurrent, handle);
  }
  unsigned long long id = 0;
  CALL(cuCtxGetId, handle, &id);

  struct Context *first = contexts;
  for (struct Context *known = first; known; known = known->next)
    if (known->handle == handle && known->id == id)
      return known;
  keepPoolMemory();
  struct Context *context = malloc(sizeof(*context));
  if (!context)
    fail("out of memory");
  *context = (struct Context){handle, id, NULL, first};
  if (atomic_compare_exchange_strong(&contexts, &first, context))
    return context;
  // Another thread may have added this very context.
  free(context);
  return enter();
}
