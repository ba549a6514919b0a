#include "Costs.h"

#include "Block.h"
#include "Memory.h"
#include "llvm/ADT/DenseSet.h"

using namespace mlir::mask::run;
using namespace mlir::mask::run::emulator;

constexpr uint64_t kSectorBytes = 32;
constexpr uint64_t kBankBytes = 4;
constexpr uint64_t kNumBanks = 32;

Costs *emulator::costs = nullptr;

void Costs::print(llvm::raw_ostream &out) const {
  out << "launches: " << launches << "\nwaits: " << waits
      << "\nallocations: " << allocations
      << "\nbytes uploaded: " << uploadedBytes
      << "\nbank conflicts: " << bankConflicts << "\n";
  for (const auto &[name, count] : sectors)
    out << "sectors of " << name << ": " << count << "\n";
}

/// The numbers of the aligned units that the lanes touch. An idle lane has the
/// address 0.
static llvm::DenseSet<uint64_t> findUnits(llvm::ArrayRef<uint64_t> addresses,
                                          uint64_t size, uint64_t unit) {
  llvm::DenseSet<uint64_t> units;
  for (uint64_t address : addresses)
    if (address != 0)
      units.insert_range(
          llvm::seq(address / unit, ((address + size - 1) / unit) + 1));
  return units;
}

/// Shared memory serves as many lanes at once as ask for 128 bytes. Each
/// further word in their busiest bank costs another turn.
static void countConflicts(llvm::ArrayRef<uint64_t> addresses, uint64_t size) {
  size_t lanes =
      std::clamp<uint64_t>(kNumBanks * kBankBytes / size, 1, kWarpSize);
  for (; !addresses.empty();
       addresses = addresses.drop_front(std::min(lanes, addresses.size()))) {
    std::array<uint64_t, kNumBanks> words = {};
    for (uint64_t word :
         findUnits(addresses.take_front(lanes), size, kBankBytes))
      ++words[word % kNumBanks];
    costs->bankConflicts +=
        std::max<uint64_t>(*llvm::max_element(words), 1) - 1;
  }
}

void emulator::countRequest(llvm::ArrayRef<uint64_t> addresses, uint64_t size) {
  if (!costs || addresses.empty() || size == 0)
    return;
  uint64_t any = *llvm::max_element(addresses);
  if (isSharedAddress(any))
    countConflicts(addresses, size);
  else if (const Region *region = findAllocation(any))
    costs->sectors[region->name] +=
        findUnits(addresses, size, kSectorBytes).size();
}

namespace {
/// What the lanes of one warp have asked for at one site.
struct Requests {
  std::array<size_t, kWarpSize> counts = {};
  std::vector<std::array<uint64_t, kWarpSize>> addresses;
  uint64_t size = 0;
};
} // namespace

/// By site and warp.
static std::map<std::pair<const void *, unsigned>, Requests> pending;

void emulator::countAccess(const void *site, uint64_t address, uint64_t size) {
  if (!costs)
    return;
  const Position &position = getPosition();
  Requests &requests = pending[{site, position.thread / kWarpSize}];
  size_t number = requests.counts[position.getLane()]++;
  if (number == requests.addresses.size())
    requests.addresses.emplace_back();
  requests.addresses[number][position.getLane()] = address;
  requests.size = size;
}

void emulator::endRequests() {
  for (const auto &[key, requests] : pending)
    for (llvm::ArrayRef<uint64_t> addresses : requests.addresses)
      countRequest(addresses, requests.size);
  pending.clear();
}
