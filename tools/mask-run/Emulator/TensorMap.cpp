#include "TensorMap.h"

#include "../Runtime.h"
#include "Block.h"
#include "Costs.h"
#include "Memory.h"

#include <cstring>

using namespace mlir::mask::run;
using namespace mlir::mask::run::emulator;

constexpr uint64_t kMagic = 0x70616d726f736e65;
constexpr uint64_t kMapBytes = 128;
static_assert(sizeof(TensorMap) <= kMapBytes);

int emulator::encodeTensorMap(void *out, int dataType, uint32_t rank,
                              void *base, const uint64_t *sizes,
                              const uint64_t *byteStrides, const uint32_t *box,
                              const uint32_t *steps, int interleave,
                              int swizzle, int promotion, int fill) {
  auto expect = [](bool holds, const char *rule) {
    if (!holds)
      fail("invalid tensor map: ", rule);
  };
  // By CUtensorMapDataType, in which the floats follow the integers.
  constexpr uint8_t elementSizes[] = {1, 2, 4, 4, 8, 8, 2, 4, 8, 2};
  constexpr int firstFloat = 6;
  expect(unsigned(dataType) < std::size(elementSizes) && interleave == 0 &&
             unsigned(swizzle) <= 3,
         "the emulator lacks its data type, interleaving or swizzle");
  expect(reinterpret_cast<uint64_t>(out) % 64 == 0,
         "it must be aligned to 64 bytes");
  expect(rank >= 1 && rank <= kMaxTensorRank, "the rank must be 1 to 5");
  expect(fill == 0 || dataType >= firstFloat, "only floats fill with NaN");

  TensorMap map = {};
  map.magic = kMagic;
  map.base = reinterpret_cast<uint64_t>(base);
  map.rank = rank;
  map.swizzle = swizzle;
  map.fillsNaN = fill != 0;
  expect(map.base % 16 == 0, "the base must be aligned to 16 bytes");
  for (unsigned i = 0; i < rank; ++i) {
    expect(sizes[i] >= 1 && sizes[i] <= uint64_t{1} << 32,
           "each size must be 1 to 2^32");
    expect(box[i] >= 1 && box[i] <= 256, "each side of a box must be 1 to 256");
    expect(steps[i] == 1, "the emulator lacks element strides");
    expect(i == 0 || (byteStrides[i - 1] % 16 == 0 &&
                      byteStrides[i - 1] < uint64_t{1} << 40),
           "each stride must be a multiple of 16 bytes, below 2^40");
    map.sizes[i] = sizes[i];
    map.box[i] = box[i];
    map.byteStrides[i] = i == 0 ? elementSizes[dataType] : byteStrides[i - 1];
  }
  uint64_t rowBytes = box[0] * map.byteStrides[0];
  expect(rowBytes % 16 == 0, "a box's row must be a multiple of 16 bytes");
  expect(swizzle == 0 || rowBytes == 16U << swizzle,
         "a box's row must be as wide as its swizzle");
  std::memcpy(out, &map, sizeof(map));
  return 0;
}

TensorLoad::TensorLoad(uint64_t mapAddress,
                       llvm::ArrayRef<uint64_t> coordinates, uint64_t shared)
    : shared(shared) {
  std::memcpy(
      &map, translate(mapAddress, kMapBytes, 64, /*isWrite=*/false, Space::Any),
      sizeof(map));
  if (map.magic != kMagic || map.rank != coordinates.size())
    failInKernel("a tensor load needs a tensor map of rank ",
                 coordinates.size());
  for (unsigned i = 0; i < map.rank; ++i)
    origin[i] = static_cast<int32_t>(coordinates[i]);
  int64_t firstByte = origin[0] * map.byteStrides[0];
  if (firstByte % 16 != 0)
    failInKernel("a tensor load starts at byte ", firstByte,
                 " of a row, which is not a multiple of 16");
  uint64_t bytes = getNumBytes();
  std::memset(translate(shared, bytes, 128, /*isWrite=*/true, Space::Shared),
              kJunk, bytes);
}

uint64_t TensorLoad::getNumBytes() const {
  uint64_t bytes = map.byteStrides[0];
  for (unsigned i = 0; i < map.rank; ++i)
    bytes *= map.box[i];
  return bytes;
}

void TensorLoad::run() const {
  uint64_t size = map.byteStrides[0];
  std::vector<uint64_t> sources;
  for (uint64_t index = 0, end = getNumBytes() / size; index < end; ++index) {
    uint64_t global = map.base;
    bool inside = true;
    for (uint64_t i = 0, rest = index; i < map.rank; rest /= map.box[i++]) {
      uint64_t coordinate = origin[i] + (rest % map.box[i]);
      inside &= coordinate < map.sizes[i];
      global += coordinate * map.byteStrides[i];
    }
    // A swizzle permutes the 16-byte chunks by the address's bits from 7 up.
    uint64_t address = shared + (index * size);
    address ^= (address >> 7 & ((1U << map.swizzle) - 1)) << 4;
    char *to = translate(address, size, size, /*isWrite=*/true, Space::Shared);
    if (inside)
      std::memcpy(to, translate(global, size, size, false, Space::Global),
                  size);
    else
      std::memset(to, map.fillsNaN ? 0xff : 0, size);
    if (inside && costs)
      sources.push_back(global);
  }
  countRequest(sources, size);
}
