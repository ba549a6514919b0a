// Calls @f of the library that its argument names, and marks each step in the
// mock driver's log.

#include "Mask/CUDARuntime.h"

#include <dlfcn.h>
#include <setjmp.h>
#include <stdio.h>

int cuCtxSetCurrent(void *context);

static jmp_buf failure;

static void handle(const char *message) {
  fprintf(stderr, "handler: %s\n", message);
  longjmp(failure, 1);
}

static void call(void *library, const char *step) {
  float data[3];
  void (*f)(float *, float *, intptr_t, intptr_t, intptr_t) =
      dlsym(library, "f");
  fprintf(stderr, "step: %s\n", step);
  f(data, data, 0, 3, 1);
}

int main(int argc, char **argv) {
  void *library = dlopen(argv[1], RTLD_NOW);
  maskCudaConfigure(NULL, handle);
  if (setjmp(failure))
    return 0;
  call(library, "first");
  call(library, "again");
  cuCtxSetCurrent("second");
  call(library, "another card");
  maskCudaSetStream("mine", false);
  call(library, "no wait");
  fprintf(stderr, "step: close\n");
  dlclose(library);
  call(dlopen(argv[1], RTLD_NOW), "reopened");
  fprintf(stderr, "step: exit\n");
}
