// Holds arrays flush against inaccessible pages, and calls compiled functions
// on them, as remote.py asks on standard input. cases.inc lists the functions.

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { kPlace, kRead, kCall, kClear };
// A multiple of any page size.
enum { kGuard = 1 << 16 };
enum { kMostBlocks = 256, kIntegers = 40, kFloats = 8 };

#define CASE(name) void _mlir_ciface_##name(void);
#include "cases.inc"
#undef CASE

static void (*const functions[])(void) = {
#define CASE(name) _mlir_ciface_##name,
#include "cases.inc"
};

static struct {
  char *start;
  size_t size;
} blocks[kMostBlocks];
static int numBlocks;

static void receive(void *to, size_t size) {
  if (fread(to, 1, size, stdin) != size)
    exit(EXIT_SUCCESS);
}

static int64_t receiveWord(void) {
  int64_t word = 0;
  receive(&word, sizeof word);
  return word;
}

static void answer(const void *from, size_t size) {
  fwrite(from, 1, size, stdout);
  fflush(stdout);
}

static void place(void) {
  size_t size = receiveWord();
  size_t room = (size / kGuard + 1) * kGuard;
  size_t total = room + 2UL * kGuard;
  char *start =
      mmap(NULL, total, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED || numBlocks == kMostBlocks ||
      mprotect(start + kGuard, room, PROT_READ | PROT_WRITE)) {
    perror("cannot map a guarded array");
    exit(EXIT_FAILURE);
  }
  blocks[numBlocks].start = start;
  blocks[numBlocks++].size = total;
  char *data = start + kGuard + (receiveWord() ? room - size : 0);
  receive(data, size);
  answer((void *)&data, sizeof data);
}

#define EIGHT(a, k)                                                            \
  a[k], a[(k) + 1], a[(k) + 2], a[(k) + 3], a[(k) + 4], a[(k) + 5],            \
      a[(k) + 6], a[(k) + 7]
#define EIGHT_OF(T) T, T, T, T, T, T, T, T

/// Each of these ABIs has registers for floats apart from those for integers,
/// and lets a function ignore what it does not take.
static void call(void) {
  typedef void Function(EIGHT_OF(double), EIGHT_OF(int64_t), EIGHT_OF(int64_t),
                        EIGHT_OF(int64_t), EIGHT_OF(int64_t),
                        EIGHT_OF(int64_t));
  Function *function = (Function *)functions[receiveWord()];
  double floats[kFloats];
  int64_t integers[kIntegers];
  receive(floats, sizeof floats);
  receive(integers, sizeof integers);
  function(EIGHT(floats, 0), EIGHT(integers, 0), EIGHT(integers, 8),
           EIGHT(integers, 16), EIGHT(integers, 24), EIGHT(integers, 32));
  answer("", 1);
}

int main(void) {
  for (;;) {
    int64_t command = receiveWord();
    if (command == kPlace) {
      place();
    } else if (command == kRead) {
      void *from = NULL;
      receive((void *)&from, sizeof from);
      answer(from, receiveWord());
    } else if (command == kCall) {
      call();
    } else {
      for (; numBlocks > 0; --numBlocks)
        munmap(blocks[numBlocks - 1].start, blocks[numBlocks - 1].size);
    }
  }
}
