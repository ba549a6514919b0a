// Calls compiled kernels and their references on arrays that lie flush against
// inaccessible pages. run_kernels.py lists them in cases.inc.

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

// The room for one array, and for each guard: a multiple of any page size.
enum { kMaxArguments = 3, kRoom = 1 << 16 };

typedef enum { kI8, kI32, kF32 } Element;

typedef struct {
  /// A letter or a digit for each dimension.
  const char *shape;
  Element element;
} Argument;

/// A memref of rank 1 or 2: its sizes, then its strides.
typedef struct {
  char *allocated;
  char *data;
  int64_t offset;
  int64_t fields[4];
} Descriptor;

typedef void Kernel(Descriptor *, Descriptor *, Descriptor *);

typedef struct {
  const char *name;
  Kernel *kernel;
  Kernel *reference;
  Argument arguments[kMaxArguments];
} Case;

#define CASE(name, strategy, ...)                                              \
  Kernel _mlir_ciface_##strategy##_##name, _mlir_ciface_reference_##name;
#include "cases.inc"
#undef CASE

static const Case cases[] = {
#define CASE(name, strategy, ...)                                              \
  {#name " " #strategy,                                                        \
   _mlir_ciface_##strategy##_##name,                                           \
   _mlir_ciface_reference_##name,                                              \
   {__VA_ARGS__}},
#include "cases.inc"
};

typedef struct {
  int m, n, k;
} Sizes;

static const Sizes sizes[] = {
    {0, 0, 0},  {2, 0, 3},  {1, 1, 1},   {3, 2, 0},   {2, 3, 5},   {5, 4, 2},
    {4, 7, 8},  {8, 8, 3},  {7, 9, 17},  {9, 15, 4},  {3, 16, 9},  {17, 17, 7},
    {6, 31, 2}, {1, 33, 6}, {13, 64, 1}, {33, 67, 5}, {2, 131, 3}, {5, 523, 2}};

static char *mapGuardedRoom(void) {
  char *start =
      mmap(NULL, 3UL * kRoom, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED ||
      mprotect(start + kRoom, kRoom, PROT_READ | PROT_WRITE)) {
    perror("cannot map a guarded array");
    exit(EXIT_FAILURE);
  }
  return start + kRoom;
}

static int64_t getSize(char name, Sizes s) {
  switch (name) {
  case 'm':
    return s.m;
  case 'n':
    return s.n;
  case 'k':
    return s.k;
  default:
    return name - '0';
  }
}

/// Lays an array out in `room` and fills it. Returns its number of elements.
static int64_t place(Descriptor *d, char *room, Argument argument, Sizes s,
                     bool atEnd, int seed) {
  int rank = (int)strlen(argument.shape);
  int64_t count = 1;
  for (int dim = rank - 1; dim >= 0; --dim) {
    d->fields[dim] = getSize(argument.shape[dim], s);
    d->fields[rank + dim] = count;
    count *= d->fields[dim];
  }
  int64_t bytes = argument.element == kI8 ? count : 4 * count;
  d->allocated = d->data = atEnd ? room + kRoom - bytes : room;
  d->offset = 0;
  srand48(seed);
  for (int64_t i = 0; i < count; ++i) {
    int value = (int)(1 + lrand48() % 7);
    if (argument.element == kI8)
      d->data[i] = (char)value;
    else if (argument.element == kI32)
      ((int32_t *)d->data)[i] = value;
    else
      ((float *)d->data)[i] = (float)value;
  }
  return count;
}

static double getElement(const Descriptor *d, Element element, int64_t i) {
  if (element == kF32)
    return ((const float *)d->data)[i];
  return element == kI8 ? d->data[i] : ((const int32_t *)d->data)[i];
}

static bool check(const Case *c, Sizes s, bool atEnd, char *const rooms[]) {
  Descriptor got[kMaxArguments] = {0};
  Descriptor wanted[kMaxArguments] = {0};
  int64_t counts[kMaxArguments] = {0};
  for (int a = 0; a < kMaxArguments && c->arguments[a].shape; ++a) {
    counts[a] = place(&got[a], rooms[a], c->arguments[a], s, atEnd, a);
    place(&wanted[a], rooms[kMaxArguments + a], c->arguments[a], s, atEnd, a);
  }
  // A kernel with fewer arguments ignores the rest, under each of these ABIs.
  c->kernel(&got[0], &got[1], &got[2]);
  c->reference(&wanted[0], &wanted[1], &wanted[2]);
  for (int a = 0; a < kMaxArguments; ++a) {
    for (int64_t i = 0; i < counts[a]; ++i) {
      double x = getElement(&got[a], c->arguments[a].element, i);
      double y = getElement(&wanted[a], c->arguments[a].element, i);
      if (fabs(x - y) <= 1e-6 * fabs(y))
        continue;
      printf("m=%d n=%d k=%d: element %ld of argument %d is %g, not %g\n", s.m,
             s.n, s.k, (long)i, a, x, y);
      return false;
    }
  }
  return true;
}

int main(void) {
  char *rooms[2 * kMaxArguments];
  for (int i = 0; i < 2 * kMaxArguments; ++i)
    rooms[i] = mapGuardedRoom();
  for (size_t c = 0; c < sizeof cases / sizeof *cases; ++c) {
    // The last name printed is the one at fault, should a guard page be hit.
    puts(cases[c].name);
    fflush(stdout);
    for (size_t s = 0; s < sizeof sizes / sizeof *sizes; ++s)
      if (!check(&cases[c], sizes[s], true, rooms) ||
          !check(&cases[c], sizes[s], false, rooms))
        return EXIT_FAILURE;
  }
  return EXIT_SUCCESS;
}
