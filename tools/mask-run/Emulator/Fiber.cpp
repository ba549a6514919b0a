// `swapcontext` makes a system call, so it only enters a new stack. All later
// switches are by `_setjmp` and `_longjmp`.

#include "Fiber.h"

#include "../Error.h"

#include <ucontext.h>

using namespace mlir::mask::run::emulator;
using llvm::sys::Memory;

/// A thread has at most 512 KiB of local memory.
constexpr size_t kStackBytes = 1 << 20;
constexpr size_t kGuardBytes = 1 << 16;

static Fiber *starting;

/// Under _FORTIFY_SOURCE, `_longjmp` names a form that refuses another stack.
extern "C" [[noreturn]] void jumpTo(std::jmp_buf, int) asm("_longjmp");

static void switchStacks(std::jmp_buf from, std::jmp_buf to) {
  if (_setjmp(from) == 0)
    jumpTo(to, 1);
}

Fiber::Fiber(void (*body)()) : body(body) {
  std::error_code error;
  stack = llvm::sys::OwningMemoryBlock(Memory::allocateMappedMemory(
      kGuardBytes + kStackBytes, nullptr, /*Flags=*/0, error));
  char *bottom = static_cast<char *>(stack.base()) + kGuardBytes;
  if (!error)
    error = Memory::protectMappedMemory({bottom, kStackBytes},
                                        Memory::MF_READ | Memory::MF_WRITE);
  if (error)
    fail("cannot map a thread's stack: ", error.message());

  // Stacks that all end on a page boundary would share a few cache sets.
  static size_t numFibers = 0;
  ucontext_t context;
  getcontext(&context);
  context.uc_stack.ss_sp = bottom;
  context.uc_stack.ss_size = kStackBytes - (numFibers++ % 64 * 320);
  context.uc_link = nullptr;
  makecontext(&context, start, 0);
  starting = this;
  if (_setjmp(outside) == 0)
    setcontext(&context);
}

void Fiber::start() {
  Fiber *self = starting;
  while (true) {
    self->yield();
    self->body();
  }
}

void Fiber::resume() { switchStacks(outside, inside); }

void Fiber::yield() { switchStacks(inside, outside); }

bool Fiber::stackContains(uint64_t address) const {
  return address - reinterpret_cast<uint64_t>(stack.base()) <
         stack.allocatedSize();
}
