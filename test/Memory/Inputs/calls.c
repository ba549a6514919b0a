// Calls @f of the library that its argument names, and prints how much of the
// heap is in use after each step.

#include <dlfcn.h>
#include <malloc.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static uint32_t (*f)(intptr_t);

/// Each element takes 8 bytes of workspace.
static void *call(void *mebibytes) {
  intptr_t n = (intptr_t)mebibytes << 17;
  for (int k = 0; k < 4; ++k, --n)
    if (f(n + 4) != (uint32_t)((n + 4) * (n + 4)))
      abort();
  return NULL;
}

static void report(const char *step) {
  struct mallinfo2 heap = mallinfo2();
  printf("%s: %zu MiB\n", step, (heap.hblkhd + heap.uordblks) >> 20);
}

int main(int argc, char **argv) {
  void *library = dlopen(argv[1], RTLD_NOW);
  f = dlsym(library, "_mlir_ciface_f");
  call((void *)2);
  report("small");
  call((void *)40);
  report("large");
  call((void *)20);
  report("smaller");
  call((void *)48);
  report("larger");
  pthread_t other;
  pthread_create(&other, NULL, call, (void *)48);
  call((void *)48);
  pthread_join(other, NULL);
  report("together");
  dlclose(library);
  report("closed");
}
