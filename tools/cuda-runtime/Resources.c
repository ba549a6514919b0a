// Kernels and constants. Each is copied to a context when that first needs it.
//
// Compiled code loads and unloads them from its constructors and destructors,
// where CUDA allows no call. So loading only takes a note, and what is unloaded
// is freed by the next call in its context.

#include "Context.h"

#include <stdatomic.h>
#include <stdlib.h>

struct Copy {
  struct Context *context;
  /// One of the two is set.
  void *module;
  void *constant;
  struct Copy *next;
};

struct Module {
  const void *image;
  struct Copy *_Atomic copies;
};

static void push(struct Copy *_Atomic *list, struct Copy *copy) {
  copy->next = *list;
  while (!atomic_compare_exchange_weak(list, &copy->next, copy)) {
  }
}

static void *allocate(size_t bytes) {
  void *memory = calloc(1, bytes);
  if (!memory)
    fail("out of memory");
  return memory;
}

/// Two threads may both add a copy. Then one goes unused.
static struct Copy *add(struct Copy *_Atomic *list, struct Copy contents) {
  struct Copy *copy = allocate(sizeof(*copy));
  *copy = contents;
  push(list, copy);
  return copy;
}

static void freeUnused(struct Context *context) {
  for (struct Copy *copy = atomic_exchange(&context->unused, NULL); copy;) {
    struct Copy unused = *copy;
    free(copy);
    if (unused.module)
      CALL(cuModuleUnload, unused.module);
    mgpuMemFree(unused.constant, NULL);
    copy = unused.next;
  }
}

static struct Copy *find(struct Copy *list, struct Context *context) {
  if (context->unused)
    freeUnused(context);
  while (list && list->context != context)
    list = list->next;
  return list;
}

void maskCudaDropCopies(struct Copy *_Atomic *list) {
  for (struct Copy *copy = atomic_exchange(list, NULL); copy;) {
    struct Copy *next = copy->next;
    push(&copy->context->unused, copy);
    copy = next;
  }
}

/// `list` is a variable of the compiled code, which starts as null.
void *maskCudaGetConstant(struct Copy *_Atomic *list, const void *data,
                          uint64_t bytes) {
  struct Context *context = enter();
  struct Copy *copy = find(*list, context);
  if (copy)
    return copy->constant;
  void *constant = mgpuMemAlloc(bytes, NULL, false);
  mgpuMemcpy(constant, data, bytes, NULL);
  // Other streams will read it too.
  mgpuStreamSynchronize(NULL);
  return add(list, (struct Copy){context, NULL, constant, NULL})->constant;
}

struct Module *mgpuModuleLoad(const void *image, size_t bytes) {
  struct Module *module = allocate(sizeof(*module));
  module->image = image;
  return module;
}

/// The driver optimizes fully, whatever level the object names.
struct Module *mgpuModuleLoadJIT(const char *assembly, int level) {
  return mgpuModuleLoad(assembly, 0);
}

void mgpuModuleUnload(struct Module *module) {
  maskCudaDropCopies(&module->copies);
  free(module);
}

void *getDriverModule(struct Module *module) {
  struct Context *context = enter();
  struct Copy *copy = find(module->copies, context);
  if (copy)
    return copy->module;
  char log[2048] = "";
  int options[] = {MaskCudaErrorLog, MaskCudaErrorLogSize};
  void *values[] = {log, (void *)sizeof(log)};
  void *loaded = NULL;
  int error =
      driver.cuModuleLoadDataEx(&loaded, module->image, 2, options, values);
  if (error)
    fail("cannot load the kernels: %s%s%s", getErrorName(error),
         *log ? "\n" : "", log);
  return add(&module->copies, (struct Copy){context, loaded, NULL, NULL})
      ->module;
}
