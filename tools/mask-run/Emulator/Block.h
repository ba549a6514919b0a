// The threads of the block that is running, and the ways in which they wait.

#ifndef MASK_RUN_EMULATOR_BLOCK_H
#define MASK_RUN_EMULATOR_BLOCK_H

#include "../Error.h"
#include "llvm/ADT/STLFunctionalExtras.h"

#include <array>
#include <functional>

namespace mlir::mask::run::emulator {

constexpr unsigned kWarpSize = 32;

using Dim3 = std::array<unsigned, 3>;

/// The bits of an instruction's operands and results, each extended by zeros.
struct Registers {
  /// The widest `wgmma` has 128 accumulators and 7 other operands.
  uint64_t in[135];
  uint64_t out[128];
};

using Behavior = std::function<void(Registers &)>;

/// One place in a kernel that calls on the emulator.
struct Instruction {
  std::string name;
  Behavior behavior;
};

struct Launch {
  llvm::StringRef kernel;
  void (*entry)(void **parameters);
  void **parameters;
  Dim3 gridSize, blockSize;
  bool backwards;
};

/// Where the running thread is.
struct Position {
  const Launch *launch = nullptr;
  Dim3 block;
  /// Counts along x first. A warp is 32 threads in that order.
  unsigned thread;

  Dim3 getThreadId() const;
  unsigned getLane() const { return thread % kWarpSize; }
};

/// Runs every thread of one block to its end.
void runBlock(const Launch &launch, Dim3 block);

const Position &getPosition();
/// The one that the running thread executes.
const Instruction &getInstruction();
bool isOnThreadStack(uint64_t address);

/// What compiled kernels call.
void execute(const Instruction *instruction, Registers *registers);

/// The registers of each lane, or null for one that takes no part.
using Lanes = Registers *const *;

/// Waits until each thread of the block has come to this instruction.
void meetBlock();
/// Waits until each lane in `members` has come to this instruction or exited.
/// `exchange` then runs once for all of them.
void meetWarp(uint32_t members, llvm::function_ref<void(Lanes)> exchange);
/// Lets other threads run until `isDone` holds.
void waitUntil(llvm::function_ref<bool()> isDone);

/// Such as "kernel 'k', block (1, 0, 0), thread (5, 0, 0): ".
std::string describePosition();

template <typename... Parts>
[[noreturn]] void failInKernel(const Parts &...parts) {
  fail(describePosition(), parts...);
}

} // namespace mlir::mask::run::emulator

#endif // MASK_RUN_EMULATOR_BLOCK_H
