#ifndef MASK_RUN_EMULATOR_FIBER_H
#define MASK_RUN_EMULATOR_FIBER_H

#include "llvm/Support/Memory.h"

#include <csetjmp>

namespace mlir::mask::run::emulator {

/// A stack on which one function runs in steps, again and again.
class Fiber {
public:
  explicit Fiber(void (*body)());
  Fiber(const Fiber &) = delete;
  Fiber &operator=(const Fiber &) = delete;

  /// Runs the body until it yields or returns. After a return, the next call
  /// starts it anew.
  void resume();
  /// Goes back to the caller of `resume`.
  void yield();
  bool stackContains(uint64_t address) const;

private:
  static void start();

  void (*body)();
  llvm::sys::OwningMemoryBlock stack;
  std::jmp_buf inside, outside;
};

} // namespace mlir::mask::run::emulator

#endif // MASK_RUN_EMULATOR_FIBER_H
