#include "Timing.h"

#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::mask::run;

constexpr int kRounds = 15;
constexpr double kBatchSeconds = 2e-3;
/// A slow kernel stops taking part in the rounds once it has used this much.
constexpr double kBudgetSeconds = 1;

namespace {
struct Contestant {
  Call call;
  int64_t numAllocations = 0;
  uint64_t peakBytes = 0;
  int64_t batch = 1;
  double best = 0;
  double spent = 0;
};
} // namespace

static std::string formatSeconds(double seconds) {
  if (seconds < 1e-6)
    return llvm::formatv("{0:f1} ns", seconds * 1e9);
  if (seconds < 1e-3)
    return llvm::formatv("{0:f2} us", seconds * 1e6);
  return llvm::formatv("{0:f2} ms", seconds * 1e3);
}

static Contestant warmUp(const Kernel &kernel, ArrayRef<Input> inputs) {
  Contestant entry{Call(kernel, inputs, {/*atEnd=*/false, /*gaps=*/false})};
  {
    Outcome outcome = entry.call.run();
    entry.numAllocations = outcome.numAllocations;
    entry.peakBytes = outcome.peakBytes;
  }
  for (;; entry.batch *= 2) {
    // Twice, so that one interruption does not end the search early.
    entry.best =
        std::min(entry.call.time(entry.batch), entry.call.time(entry.batch));
    if (entry.best * static_cast<double>(entry.batch) >= kBatchSeconds)
      return entry;
  }
}

void mask::run::printTimings(ArrayRef<Entrant> entrants) {
  std::vector<Contestant> contestants;
  for (const Entrant &entrant : entrants)
    contestants.push_back(warmUp(entrant.kernel, entrant.inputs));
  // They take turns, so that a slow spell of the machine hits all alike.
  for (int round = 0; round < kRounds; ++round) {
    for (Contestant &entry : contestants) {
      if (entry.spent > kBudgetSeconds)
        continue;
      double seconds = entry.call.time(entry.batch);
      entry.spent += seconds * static_cast<double>(entry.batch);
      entry.best = std::min(entry.best, seconds);
    }
  }

  constexpr const char *row = "{0,12} {1,9} {2,12} {3,12}  {4}\n";
  llvm::outs() << llvm::formatv(row, "time", "speed", "allocations",
                                "peak bytes", "code");
  for (auto [entrant, entry] : llvm::zip_equal(entrants, contestants))
    llvm::outs() << llvm::formatv(
        row, formatSeconds(entry.best),
        llvm::formatv("{0:f2}x", contestants.front().best / entry.best).str(),
        entry.numAllocations, entry.peakBytes, entrant.label);
}
