// `wgmma` with both factors in shared memory. Each of a group's four warps
// computes its 16 rows at once. A card may read the factors at any time until
// the wait, so the wait fails if they have changed.

#include "Instructions.h"

#include "Memory.h"
#include "TensorCore.h"

#include <cstring>
#include <deque>
#include <map>

using namespace mlir::mask::run;
using namespace mlir::mask::run::emulator;
using llvm::StringRef;

constexpr unsigned kDepth = 16;
/// Factors are read in pieces of so many elements.
constexpr unsigned kPiece = 8;

namespace {
struct Piece {
  const char *place;
  std::array<uint16_t, kPiece> elements;
};

struct WarpState {
  bool isFenced = false;
  /// What each group of products has read. The last is not yet committed.
  std::deque<std::vector<Piece>> groups{1};
};
} // namespace

static std::map<unsigned, WarpState> warps;

static WarpState &getWarp() { return warps[getPosition().thread / kWarpSize]; }

void emulator::endProducts() {
  for (auto &[number, warp] : warps)
    for (const std::vector<Piece> &group : warp.groups)
      if (!group.empty())
        fail("a block exits without waiting for a wgmma");
  warps.clear();
}

/// The address of a factor's piece. Shared memory holds lines of 32, 64 or 128
/// bytes, as wide as the swizzle. They run along the depth, or along the side
/// if the factor `isTransposed`.
static uint64_t locate(uint64_t descriptor, bool isTransposed, unsigned side,
                       unsigned depth) {
  auto getField = [&](unsigned bit) {
    return (descriptor >> bit & 0x3fff) << 4;
  };
  uint64_t swizzle = descriptor >> 62;
  if (swizzle == 0 || (descriptor >> 49 & 7) != 0)
    failInKernel("the emulator lacks wgmma with no swizzle or a base offset");
  uint64_t lineBytes = 256 >> swizzle;
  uint64_t line = isTransposed ? depth : side;
  uint64_t byte = uint64_t{2} * (isTransposed ? side : depth);
  uint64_t address = getField(0) + (line / 8 * getField(32)) +
                     (line % 8 * lineBytes) +
                     (byte / lineBytes * getField(16)) + (byte % lineBytes);
  // A descriptor holds only the low bits, and a card has no others.
  address ^= (address >> 7) % (lineBytes / 16) << 4;
  return widenSharedAddress(address, 18);
}

/// The sides from `first` on, each with its 16 depths.
static std::vector<float> readFactor(uint64_t descriptor, bool isTransposed,
                                     unsigned first, unsigned count,
                                     const float *values) {
  std::vector<float> factor(size_t{count} * kDepth);
  for (unsigned side = 0; side < count; side += isTransposed ? kPiece : 1)
    for (unsigned depth = 0; depth < kDepth;
         depth += isTransposed ? 1 : kPiece) {
      Piece &piece = getWarp().groups.back().emplace_back();
      piece.place =
          translate(locate(descriptor, isTransposed, first + side, depth), 16,
                    16, /*isWrite=*/false, Space::Shared);
      std::memcpy(piece.elements.data(), piece.place, 16);
      for (auto [k, bits] : llvm::enumerate(piece.elements))
        factor[(side * kDepth) + depth + (k * (isTransposed ? kDepth : 1))] =
            values[bits];
    }
  return factor;
}

/// The accumulators come first, laid out as those of `mma.sync` side by side.
/// Then come two descriptors, three scales and two flags for transposition.
static void multiply(Lanes lanes, unsigned columns, const float *values) {
  if (!getWarp().isFenced)
    failInKernel("a wgmma needs a wgmma.fence before it");
  unsigned count = columns / 2;
  llvm::ArrayRef rest(lanes[0]->in + count, 7);
  for (unsigned lane = 0; lane < kWarpSize; ++lane)
    if (rest != llvm::ArrayRef(lanes[lane]->in + count, rest.size()))
      failInKernel("the lanes of a wgmma differ in a descriptor");
  unsigned firstRow = getPosition().thread / kWarpSize % 4 * 16;
  std::vector<float> a = readFactor(rest[0], rest[5], firstRow, 16, values);
  std::vector<float> b = readFactor(rest[1], rest[6], 0, columns, values);
  double sign = rest[3] == rest[4] ? 1 : -1;
  for (size_t lane = 0; lane < kWarpSize; ++lane)
    for (size_t i = 0; i < count; ++i) {
      size_t row = (lane / 4) + (i / 2 % 2 * 8);
      size_t column = (i / 4 * 8) + (lane % 4 * 2) + (i % 2);
      double sum = rest[2] ? asFloat(lanes[lane]->in[i]) : 0;
      for (size_t k = 0; k < kDepth; ++k)
        sum += sign * a[(row * kDepth) + k] * b[(column * kDepth) + k];
      lanes[lane]->out[i] = asBits(truncateSum(sum));
    }
}

/// Completes all but the latest few committed groups.
static void wait(Lanes lanes) {
  auto &groups = getWarp().groups;
  for (; groups.size() > lanes[0]->in[0] + 1; groups.pop_front())
    for (const Piece &piece : groups.front())
      if (std::memcmp(piece.elements.data(), piece.place, 16) != 0)
        failInKernel("a factor changes before its wgmma is waited for");
}

Behavior emulator::decodeWarpgroupInstruction(StringRef name) {
  if (name == "wgmma.fence.sync.aligned")
    return acrossFullWarp([](Lanes) { getWarp().isFenced = true; });
  if (name == "wgmma.commit_group.sync.aligned")
    return acrossFullWarp([](Lanes) { getWarp().groups.emplace_back(); });
  if (name == "wgmma.wait_group.sync.aligned")
    return acrossFullWarp(wait);

  // The product has no intrinsic, and comes as upstream's inline PTX.
  name = name.split("wgmma.mma_async.sync.aligned.m64n").second;
  unsigned columns = 0;
  if (name.consumeInteger(10, columns) || !name.consume_front("k16.f32.") ||
      name.contains("}, {"))
    return nullptr;
  const float *values = getHalfValues(name.starts_with("bf16"));
  return acrossFullWarp([=](Lanes lanes) { multiply(lanes, columns, values); });
}
