// Each thread runs as far as it can before the next one starts, and so does
// each warp. Of two accesses that no barrier separates, each therefore comes
// first in one of the two directions.

#include "Block.h"

#include "Costs.h"
#include "Fiber.h"

#include <algorithm>
#include <deque>

using namespace mlir::mask::run;
using namespace mlir::mask::run::emulator;

constexpr unsigned kMaxThreads = 1024;

namespace {
enum class State { Ready, MeetsWarp, MeetsBlock, Polls, Exited };

struct Thread {
  Fiber *fiber = nullptr;
  State state;
  const Instruction *instruction;
  Registers *registers;
  uint32_t members;
  llvm::function_ref<void(Lanes)> exchange;
  llvm::function_ref<bool()> isDone;
};
} // namespace

static std::deque<Fiber> fibers;
static Thread threads[kMaxThreads];
static unsigned numThreads;
static Position position;

Dim3 Position::getThreadId() const {
  auto [x, y, z] = launch->blockSize;
  return {thread % x, thread / x % y, thread / x / y};
}

const Position &emulator::getPosition() { return position; }

const Instruction &emulator::getInstruction() {
  return *threads[position.thread].instruction;
}

bool emulator::isOnThreadStack(uint64_t address) {
  return position.launch &&
         threads[position.thread].fiber->stackContains(address);
}

static std::string format(Dim3 id) {
  return concat("(", id[0], ", ", id[1], ", ", id[2], ")");
}

std::string emulator::describePosition() {
  if (!position.launch)
    return "";
  return concat("kernel '", position.launch->kernel, "', block ",
                format(position.block), ", thread ",
                format(position.getThreadId()), ": ");
}

void emulator::execute(const Instruction *instruction, Registers *registers) {
  Thread &thread = threads[position.thread];
  thread.instruction = instruction;
  thread.registers = registers;
  instruction->behavior(*registers);
}

static void suspend(State state) {
  Thread &thread = threads[position.thread];
  thread.state = state;
  thread.fiber->yield();
}

void emulator::meetBlock() { suspend(State::MeetsBlock); }

void emulator::meetWarp(uint32_t members,
                        llvm::function_ref<void(Lanes)> exchange) {
  Thread &thread = threads[position.thread];
  if ((members >> position.getLane() & 1) == 0)
    failInKernel("is not in the member mask of its ", thread.instruction->name);
  thread.members = members;
  thread.exchange = exchange;
  suspend(State::MeetsWarp);
}

void emulator::waitUntil(llvm::function_ref<bool()> isDone) {
  if (isDone())
    return;
  threads[position.thread].isDone = isDone;
  suspend(State::Polls);
}

static void runThread() {
  position.launch->entry(position.launch->parameters);
  threads[position.thread].state = State::Exited;
}

/// Completes the meeting that the current thread waits for, if all have come.
static bool completeWarpMeeting() {
  const Thread &self = threads[position.thread];
  unsigned first = position.thread - position.getLane();
  Registers *lanes[kWarpSize] = {};
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    const Thread &other = threads[first + lane];
    if (first + lane >= numThreads || (self.members >> lane & 1) == 0 ||
        other.state == State::Exited)
      continue;
    if (other.state != State::MeetsWarp ||
        other.instruction != self.instruction || other.members != self.members)
      return false;
    lanes[lane] = other.registers;
  }
  self.exchange(lanes);
  for (unsigned lane = 0; lane < kWarpSize; ++lane)
    if (lanes[lane])
      threads[first + lane].state = State::Ready;
  return true;
}

/// Runs the warp that starts at thread `first` until all its lanes wait for
/// other warps, and tells whether any lane ran.
static bool runWarp(unsigned first) {
  unsigned size = std::min(kWarpSize, numThreads - first);
  bool anyRan = false;
  for (bool woke = true; woke;) {
    for (unsigned i = 0; i < size; ++i) {
      position.thread = first + (position.launch->backwards ? size - 1 - i : i);
      if (threads[position.thread].state == State::Ready) {
        threads[position.thread].fiber->resume();
        anyRan = true;
      }
    }
    woke = false;
    for (position.thread = first; position.thread < first + size;
         ++position.thread) {
      Thread &thread = threads[position.thread];
      if (thread.state == State::Polls && thread.isDone()) {
        thread.state = State::Ready;
        woke = true;
      } else if (thread.state == State::MeetsWarp) {
        woke |= completeWarpMeeting();
      }
    }
  }
  return anyRan;
}

/// Called when no thread can run. Tells whether they were at a barrier, and
/// not at their end.
static bool completeBlockMeeting() {
  endRequests();
  const Thread *waiter = nullptr;
  for (position.thread = 0; position.thread < numThreads; ++position.thread) {
    const Thread &thread = threads[position.thread];
    if (thread.state == State::MeetsWarp || thread.state == State::Polls)
      failInKernel("waits forever at ", thread.instruction->name);
    if (thread.state == State::MeetsBlock && !waiter)
      waiter = &thread;
  }
  if (!waiter)
    return false;
  for (position.thread = 0; position.thread < numThreads; ++position.thread) {
    Thread &thread = threads[position.thread];
    if (thread.state == State::Exited)
      failInKernel("exits while other threads wait at a barrier");
    if (thread.instruction != waiter->instruction)
      failInKernel("waits at another barrier than the threads before it");
    thread.state = State::Ready;
  }
  return true;
}

void emulator::runBlock(const Launch &launch, Dim3 block) {
  position = {&launch, block, 0};
  numThreads = launch.blockSize[0] * launch.blockSize[1] * launch.blockSize[2];
  for (unsigned i = 0; i < numThreads; ++i) {
    if (!threads[i].fiber)
      threads[i].fiber = &fibers.emplace_back(runThread);
    threads[i].state = State::Ready;
  }
  unsigned numWarps = (numThreads + kWarpSize - 1) / kWarpSize;
  bool anyRan = true;
  while (anyRan || completeBlockMeeting()) {
    anyRan = false;
    for (unsigned i = 0; i < numWarps; ++i)
      anyRan |= runWarp(kWarpSize * (launch.backwards ? numWarps - 1 - i : i));
  }
  position.launch = nullptr;
}
