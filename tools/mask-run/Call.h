// Calls a kernel, and watches what it does to memory.

#ifndef MASK_RUN_CALL_H
#define MASK_RUN_CALL_H

#include "Arguments.h"
#include "Buffer.h"
#include "Emulator/Costs.h"
#include "Kernel.h"

namespace mlir::mask::run {

/// A result, or a memref argument after the call.
struct Output {
  /// "result" or "argument".
  StringRef kind;
  size_t index;
  Array data;

  std::string getName() const;
};

struct Outcome {
  std::vector<Output> outputs;
  int64_t numAllocations = 0;
  uint64_t peakBytes = 0;
  /// Heap blocks that were neither freed nor returned.
  int64_t numLeaks = 0;
};

/// A kernel with its arguments in place.
class Call {
public:
  Call(const Kernel &kernel, ArrayRef<Input> inputs, Placement placement);
  /// `packed` points into the other vectors, which only a move keeps in place.
  Call(const Call &) = delete;
  Call(Call &&) = default;

  /// Calls once. Fails on a stray access. The emulator adds to `costs`.
  Outcome run(emulator::Costs *costs = nullptr);
  /// Calls `count` times, and returns the seconds that one call took.
  double time(int64_t count);

private:
  void freeResults();
  std::string describeFault(int signal, const char *address) const;

  const Kernel &kernel;
  bool backwards;
  /// For each argument. A scalar has no buffer.
  std::vector<std::shared_ptr<Buffer>> buffers;
  /// Null unless the kernel is for a GPU.
  std::vector<std::shared_ptr<DeviceCopy>> copies;
  std::vector<uint64_t> scalars;
  /// The struct that the function returns, and each result's byte in it.
  std::vector<int64_t> results;
  SmallVector<int64_t> resultOffsets;
  /// The pointer of each array argument that a result may share.
  SmallVector<int64_t> borrowed;
  std::vector<void *> packed;
};

} // namespace mlir::mask::run

#endif // MASK_RUN_CALL_H
