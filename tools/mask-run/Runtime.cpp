#include "Runtime.h"

#include "Error.h"
#include "Mask/CUDARuntime.h"
#include "mlir/ExecutionEngine/CRunnerUtils.h"
#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/DenseSet.h"

#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <mutex>

using namespace mlir::mask::run;

namespace {
struct Heap {
  std::mutex mutex;
  /// With the bytes of each.
  llvm::DenseMap<void *, size_t> blocks;
  llvm::DenseSet<void *> deviceBlocks;
  /// Blocks that were freed and filled with junk, so that a later use shows.
  std::vector<llvm::MutableArrayRef<char>> freed;
  uint64_t freedBytes = 0;
  int64_t numAllocations = 0;
  uint64_t bytes = 0, peakBytes = 0;
  bool junk = false;
};
} // namespace

static Heap accounts;
static const char *assertionMessage = "the function aborted";

static void *track(void *block, size_t size) {
  if (!block)
    fail("cannot allocate ", size, " bytes");
  if (accounts.junk)
    std::memset(block, kJunk, size);
  std::scoped_lock lock(accounts.mutex);
  accounts.blocks[block] = size;
  accounts.bytes += size;
  accounts.peakBytes = std::max(accounts.peakBytes, accounts.bytes);
  ++accounts.numAllocations;
  return block;
}

static void releaseFreed() {
  for (llvm::MutableArrayRef<char> block : accounts.freed) {
    if (llvm::any_of(block, [](char byte) { return byte != kJunk; }))
      fail("writes memory that it has freed");
    std::free(block.data());
  }
  accounts.freed.clear();
  accounts.freedBytes = 0;
}

static bool freeIfTracked(void *block) {
  std::scoped_lock lock(accounts.mutex);
  size_t size = accounts.blocks.lookup(block);
  if (!accounts.blocks.erase(block))
    return false;
  accounts.bytes -= size;
  if (!accounts.junk) {
    std::free(block);
    return true;
  }
  // A loop may allocate without end, so only so much is held back.
  constexpr uint64_t kMostFreedBytes = 1 << 24, kMostFreedBlocks = 1 << 12;
  if (accounts.freedBytes > kMostFreedBytes ||
      accounts.freed.size() > kMostFreedBlocks)
    releaseFreed();
  std::memset(block, kJunk, size);
  accounts.freed.emplace_back(static_cast<char *>(block), size);
  accounts.freedBytes += size;
  return true;
}

static void *trackedMalloc(size_t size) {
  return track(std::malloc(size), size);
}

static void *trackedAlignedAlloc(size_t alignment, size_t size) {
  return track(std::aligned_alloc(alignment, size), size);
}

/// LLVM turns `malloc` and a fill with zeros into this.
static void *trackedCalloc(size_t count, size_t size) {
  return std::memset(trackedMalloc(count * size), 0, count * size);
}

static void trackedFree(void *block) {
  if (block && !freeIfTracked(block))
    fail("frees memory that it does not own");
}

static void *trackedDeviceAlloc(uint64_t size, void *stream, bool hostShared) {
  void *block = mgpuMemAlloc(size, stream, hostShared);
  if (block)
    accounts.deviceBlocks.insert(block);
  ++accounts.numAllocations;
  return block;
}

static void trackedDeviceFree(void *block, void *stream) {
  if (block && !accounts.deviceBlocks.erase(block))
    fail("frees device memory that it does not own");
  mgpuMemFree(block, stream);
}

/// Upstream's lowering of `cf.assert` calls `puts`, then `abort`.
static int keepMessage(const char *message) {
  assertionMessage = message;
  return 0;
}

/// Mask's calls `dprintf` instead.
// NOLINTNEXTLINE(modernize-avoid-variadic-functions)
static int keepFormattedMessage(int, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *message = nullptr;
  if (vasprintf(&message, format, arguments) >= 0)
    assertionMessage = message;
  va_end(arguments);
  return 0;
}

static void reportAssertion() {
  fail(llvm::StringRef(assertionMessage).rtrim('\n'));
}

/// The result lies in the low bits of a float's register. The routine of MLIR's
/// runner library goes through `f32`, and so rounds twice.
static float roundToBFloat16(double value) {
  llvm::APFloat rounded(value);
  bool losesInfo = false;
  rounded.convert(llvm::APFloat::BFloat(), llvm::APFloat::rmNearestTiesToEven,
                  &losesInfo);
  return rounded.bitcastToAPInt().zext(32).bitsToFloat();
}

llvm::orc::SymbolMap
mlir::mask::run::getRuntimeSymbols(llvm::orc::MangleAndInterner mangle) {
  llvm::orc::SymbolMap symbols;
  auto define = [&](llvm::StringRef name, auto *function) {
    symbols[mangle(name)] = {llvm::orc::ExecutorAddr::fromPtr(function),
                             llvm::JITSymbolFlags::Exported};
  };
  define("malloc", trackedMalloc);
  define("aligned_alloc", trackedAlignedAlloc);
  define("calloc", trackedCalloc);
  define("free", trackedFree);
  define("mgpuMemAlloc", trackedDeviceAlloc);
  define("mgpuMemFree", trackedDeviceFree);
  define("puts", keepMessage);
  define("dprintf", keepFormattedMessage);
  define("abort", reportAssertion);
  define("__truncdfbf2", roundToBFloat16);
  // This use keeps MLIR's runner library linked, and the rest of it in reach.
  define("memrefCopy", memrefCopy);
  return symbols;
}

void heap::reset(bool junk) {
  accounts.junk = junk;
  accounts.numAllocations = 0;
  accounts.peakBytes = accounts.bytes;
}

int64_t heap::getNumAllocations() { return accounts.numAllocations; }

uint64_t heap::getPeakBytes() { return accounts.peakBytes; }

bool heap::release(void *block) {
  if (freeIfTracked(block))
    return true;
  if (!accounts.deviceBlocks.erase(block))
    return false;
  mgpuMemFree(block, nullptr);
  return true;
}

int64_t heap::releaseAll() {
  releaseFreed();
  int64_t count = accounts.blocks.size() + accounts.deviceBlocks.size();
  llvm::for_each(accounts.blocks.keys(), std::free);
  accounts.bytes = 0;
  accounts.blocks.clear();
  for (void *block : accounts.deviceBlocks)
    mgpuMemFree(block, nullptr);
  accounts.deviceBlocks.clear();
  return count;
}
