// Counts what a card would pay for. See docs/gpu.md.

#ifndef MASK_RUN_EMULATOR_COSTS_H
#define MASK_RUN_EMULATOR_COSTS_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/raw_ostream.h"

#include <map>

namespace mlir::mask::run::emulator {

struct Costs {
  void print(llvm::raw_ostream &out) const;

  uint64_t launches = 0;
  uint64_t waits = 0;
  uint64_t allocations = 0;
  /// From the host to the device.
  uint64_t uploadedBytes = 0;
  uint64_t bankConflicts = 0;
  /// By the name of their allocation.
  std::map<std::string, uint64_t> sectors;
};

/// Where costs are added. While it is null, nothing is counted.
extern Costs *costs;

/// Notes an access of the running thread. The nth accesses of a warp's lanes at
/// one `site` of the kernel are one request, as if they ran in lockstep.
void countAccess(const void *site, uint64_t address, uint64_t size);
/// Notes a request that needs no gathering: that of the lanes at `addresses`.
void countRequest(llvm::ArrayRef<uint64_t> addresses, uint64_t size);
/// Counts the requests so far. Called where a block's threads meet or end.
void endRequests();

} // namespace mlir::mask::run::emulator

#endif // MASK_RUN_EMULATOR_COSTS_H
