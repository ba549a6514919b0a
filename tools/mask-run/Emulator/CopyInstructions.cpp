// An asynchronous copy may land at any time between its start and the wait for
// it. Here it does the worst of both: it fills its destination with junk at the
// start, and moves the data only when a wait needs it.

#include "Instructions.h"

#include "../Runtime.h"
#include "Costs.h"
#include "Memory.h"
#include "TensorMap.h"

#include <cstring>
#include <map>
#include <utility>

using namespace mlir::mask::run;
using namespace mlir::mask::run::emulator;
using llvm::StringRef;

namespace {
/// One `cp.async`.
struct Copy {
  char *to;
  const char *from;
  uint64_t size, sourceSize;

  void run() const {
    std::memset(to, 0, size);
    std::copy_n(from, sourceSize, to);
  }
};

/// A thread's copies in flight, and where each committed group of them ends.
struct Groups {
  std::vector<Copy> copies;
  std::vector<size_t> ends;

  void commit() { ends.push_back(copies.size()); }

  /// Completes all but the `pending` latest groups.
  void wait(size_t pending) {
    if (ends.size() <= pending)
      return;
    size_t count = ends[ends.size() - pending - 1];
    for (size_t i = 0; i < count; ++i)
      copies[i].run();
    copies.erase(copies.begin(), copies.begin() + count);
    ends.erase(ends.begin(), ends.end() - pending);
    for (size_t &end : ends)
      end -= count;
  }
};

struct MBarrier {
  int64_t numExpected = 0, numPending = 0, pendingBytes = 0;
  uint64_t phase = 0;
  std::vector<TensorLoad> loads;

  void advanceIfComplete() {
    if (numPending == 0 && pendingBytes == 0) {
      ++phase;
      numPending = numExpected;
    }
  }

  void arrive() {
    if (numPending-- == 0)
      failInKernel("arrives at an mbarrier whose phase has all its arrivals");
    advanceIfComplete();
  }

  bool hasCompleted(uint64_t parity) {
    if (phase % 2 == parity && numPending == 0) {
      for (const TensorLoad &load : std::exchange(loads, {})) {
        load.run();
        pendingBytes -= load.getNumBytes();
      }
      advanceIfComplete();
    }
    return phase % 2 != parity;
  }
};
} // namespace

/// By thread.
static std::map<unsigned, Groups> copies;
/// By address.
static std::map<uint64_t, MBarrier> mbarriers;

void emulator::endCopies() {
  for (auto &[address, mbarrier] : mbarriers)
    if (!mbarrier.loads.empty())
      fail("a block exits without waiting for a tensor load");
  copies.clear();
  mbarriers.clear();
}

static MBarrier &getMBarrier(uint64_t address) {
  auto found = mbarriers.find(address);
  if (found == mbarriers.end())
    failInKernel("uses an mbarrier that is not initialized");
  return found->second;
}

static void startCopy(const Registers &r, uint64_t size, uint64_t sourceSize) {
  // Two addresses within the instruction stand for its two accesses.
  const Instruction &site = getInstruction();
  countAccess(&site.name, r.in[0], size);
  countAccess(&site.behavior, sourceSize == 0 ? 0 : r.in[1], size);
  if (sourceSize > size)
    failInKernel("a cp.async of ", size, " bytes has a source of ", sourceSize);
  char *to = translate(r.in[0], size, size, /*isWrite=*/true, Space::Shared);
  const char *from = sourceSize == 0 ? nullptr
                                     : translate(r.in[1], sourceSize, size,
                                                 false, Space::Global);
  if (r.in[1] % size != 0)
    failInKernel("the source of an empty cp.async is not aligned to ", size);
  std::memset(to, kJunk, size);
  copies[getPosition().thread].copies.push_back({to, from, size, sourceSize});
}

static Behavior decodeAsyncCopy(StringRef name) {
  if (name == "commit.group")
    return [](Registers &) { copies[getPosition().thread].commit(); };
  if (name == "wait.group")
    return [](Registers &r) { copies[getPosition().thread].wait(r.in[0]); };
  if (name == "wait.all")
    return [](Registers &) {
      copies[getPosition().thread].commit();
      copies[getPosition().thread].wait(0);
    };
  uint64_t size = 0;
  if (!(name.consume_front("ca.shared.global.") ||
        name.consume_front("cg.shared.global.")) ||
      name.consumeInteger(10, size))
    return nullptr;
  bool hasSourceSize = name == ".s";
  return
      [=](Registers &r) { startCopy(r, size, hasSourceSize ? r.in[2] : size); };
}

static Behavior decodeTensorLoad(StringRef name) {
  size_t rank = 0;
  name.consume_front("cta.");
  if (!name.consume_front("tile.") || name.consumeInteger(10, rank) ||
      name != "d")
    return nullptr;
  return [=](Registers &r) {
    getMBarrier(r.in[1]).loads.emplace_back(
        r.in[2], llvm::ArrayRef(r.in + 3, rank), r.in[0]);
  };
}

static Behavior decodeMBarrier(StringRef name) {
  name.consume_back(".shared");
  bool hasCount = name.consume_back(".scope.cta.space.cta");
  if (name == "init")
    return [](Registers &r) {
      translate(r.in[0], 8, 8, /*isWrite=*/true, Space::Shared);
      int64_t count = r.in[1];
      mbarriers[r.in[0]] = {count, count, 0, 0, {}};
    };
  if (name == "inval")
    return [](Registers &r) { mbarriers.erase(r.in[0]); };
  if (name == "expect.tx")
    return [](Registers &r) { getMBarrier(r.in[0]).pendingBytes += r.in[1]; };
  if (name == "arrive")
    return [=](Registers &r) {
      for (uint64_t i = 0; i < (hasCount ? r.in[1] : 1); ++i)
        getMBarrier(r.in[0]).arrive();
    };
  if (name == "arrive.expect.tx")
    return [](Registers &r) {
      getMBarrier(r.in[0]).pendingBytes += r.in[1];
      getMBarrier(r.in[0]).arrive();
    };
  // The manual lets this wait for a time; here it has no limit.
  if (name == "try.wait.parity" || name == "try.wait.parity.tl")
    return [](Registers &r) {
      waitUntil([&] { return getMBarrier(r.in[0]).hasCompleted(r.in[1] % 2); });
      r.out[0] = 1;
    };
  return nullptr;
}

Behavior emulator::decodeCopyInstruction(StringRef name) {
  if (name.consume_front("cp.async.bulk.tensor.g2s."))
    return decodeTensorLoad(name);
  if (name.consume_front("cp.async."))
    return decodeAsyncCopy(name);
  if (name.consume_front("mbarrier."))
    return decodeMBarrier(name);
  return nullptr;
}
