// Each region lies in the middle of a slot of its own, so an address gives its
// region at once, and one that strays still tells where it came from.

#include "Memory.h"

#include "../Runtime.h"
#include "Block.h"
#include "Emulator.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/bit.h"

#include <cstring>

using namespace mlir::mask::run;
using namespace mlir::mask::run::emulator;

constexpr uint64_t kNumSlots = 4096;
/// In the half of the address space that no process can map.
constexpr uint64_t kGlobalBase = 0xffffa00000000000;
constexpr unsigned kGlobalSlotBits = 34;
constexpr uint64_t kMaxAllocation = uint64_t{1} << (kGlobalSlotBits - 1);
/// Shared addresses fit in 32 bits, as on the hardware.
constexpr unsigned kSharedSlotBits = 20;

namespace {
struct Slot : Region {
  /// Null while the slot is not in use.
  char *data = nullptr;
  std::vector<char> storage;

  void map(const Region &region) {
    Region::operator=(region);
    storage.resize(size + 1);
    data = storage.data();
    std::memset(data, kJunk, size);
  }
};
} // namespace

static Slot globalSlots[kNumSlots], sharedSlots[kNumSlots];
static std::vector<Slot *> mappedShared;
static llvm::ArrayRef<Region> moduleVariables;

static Slot *findGlobal(uint64_t address) {
  uint64_t index = (address - kGlobalBase) >> kGlobalSlotBits;
  return index < kNumSlots ? &globalSlots[index] : nullptr;
}

static Slot *findShared(uint64_t address) {
  uint64_t index = address >> kSharedSlotBits;
  return index < kNumSlots ? &sharedSlots[index] : nullptr;
}

bool emulator::isDeviceAddress(const void *address) {
  return findGlobal(reinterpret_cast<uint64_t>(address)) != nullptr;
}

uint64_t emulator::allocateGlobal(uint64_t bytes) {
  if (bytes > kMaxAllocation)
    fail("cannot allocate ", bytes, " bytes of emulated device memory");
  // Slots take turns, so that a freed address stays invalid for long.
  static uint64_t next = 0;
  for (uint64_t tried = 0; tried < kNumSlots; ++tried) {
    uint64_t index = next++ % kNumSlots;
    if (globalSlots[index].data)
      continue;
    // The driver promises an alignment of 256, and no more.
    uint64_t address =
        kGlobalBase + (index << kGlobalSlotBits) + kMaxAllocation - 256;
    globalSlots[index].map({"an allocation", address, bytes});
    return address;
  }
  fail("the emulator cannot hold more than ", kNumSlots, " allocations");
}

void emulator::freeGlobal(uint64_t address) {
  Slot *slot = findGlobal(address);
  if (!slot || !slot->data ||
      address != slot->address - (slot->data - slot->storage.data()))
    fail("frees device memory that was not allocated");
  *slot = {};
}

void emulator::nameAllocation(const void *start, std::string name) {
  auto address = reinterpret_cast<uint64_t>(start);
  Slot *slot = findGlobal(address);
  if (!slot)
    return;
  uint64_t skipped = address - slot->address;
  slot->name = std::move(name);
  slot->address += skipped;
  slot->data += skipped;
  slot->size -= skipped;
}

uint64_t emulator::getSharedAddress(unsigned index, uint64_t alignment) {
  // Null is in the first slot.
  if (index + 1 >= kNumSlots)
    fail("the emulator cannot hold ", index, " shared variables");
  return (((2 * uint64_t{index}) + 3) << (kSharedSlotBits - 1)) + alignment;
}

uint64_t emulator::widenSharedAddress(uint64_t low, unsigned bits) {
  return (getSharedAddress(0, 0) >> bits << bits) + low;
}

bool emulator::isSharedAddress(uint64_t address) {
  return findShared(address) != nullptr;
}

const Region *emulator::findAllocation(uint64_t address) {
  return findGlobal(address);
}

void emulator::mapVariables(llvm::ArrayRef<Region> shared,
                            llvm::ArrayRef<Region> global) {
  for (Slot *slot : mappedShared)
    slot->data = nullptr;
  mappedShared.clear();
  for (const Region &region : shared)
    mappedShared.emplace_back(findShared(region.address))->map(region);
  moduleVariables = global;
}

static bool contains(const Region &region, uint64_t address, uint64_t size) {
  uint64_t offset = address - region.address;
  return offset <= region.size && size <= region.size - offset;
}

[[noreturn]] static void failAccess(uint64_t address, uint64_t size,
                                    bool isWrite, const Region *region,
                                    llvm::StringRef problem) {
  std::string place =
      region
          ? concat("offset ", static_cast<int64_t>(address - region->address),
                   " of ", region->name)
          : concat(llvm::bit_cast<void *>(address));
  failInKernel(isWrite ? "writes " : "reads ", size, " bytes at ", place, ", ",
               problem);
}

/// Local memory, or a variable of the module.
static bool isAtHostAddress(uint64_t address, uint64_t size, Space space) {
  return (space == Space::Any && isOnThreadStack(address)) ||
         llvm::any_of(moduleVariables, [&](const Region &variable) {
           return contains(variable, address, size);
         });
}

char *emulator::translate(uint64_t address, uint64_t size, uint64_t alignment,
                          bool isWrite, Space space) {
  Slot *slot = space == Space::Shared ? nullptr : findGlobal(address);
  if (!slot && space != Space::Global)
    slot = findShared(address);
  if (!slot || !slot->data) {
    slot = nullptr;
    if (space == Space::Shared)
      failAccess(address, size, isWrite, slot, "which is not shared memory");
    if (!isAtHostAddress(address, size, space))
      failAccess(address, size, isWrite, slot,
                 findGlobal(address) ? "which was freed"
                                     : "which is not device memory");
  } else if (!contains(*slot, address, size)) {
    failAccess(address, size, isWrite, slot,
               concat("which has ", slot->size, " bytes"));
  }
  if ((address & (alignment - 1)) != 0)
    failAccess(address, size, isWrite, slot,
               concat("which is not aligned to ", alignment));
  return slot ? slot->data + (address - slot->address)
              : llvm::bit_cast<char *>(address);
}
