// The NVIDIA chips that Mask compiles for.

#ifndef MASK_LIB_TARGET_CHIPS_H
#define MASK_LIB_TARGET_CHIPS_H

#include "mlir/IR/Diagnostics.h"

#include <array>

namespace mlir::mask {

constexpr int64_t kWarpBits = 5;
constexpr int64_t kWarp = 1 << kWarpBits;
/// The widest access of one thread, and the alignment that it needs.
constexpr int64_t kAccessBytes = 16;
/// The depth that one instruction of a tensor core takes.
constexpr int64_t kTensorCoreDepth = 16;

struct Chip {
  StringLiteral name;
  /// The most shared memory that one block can ask for.
  int64_t sharedBytes;
  /// How much of it loads that run ahead may take. Code for sm_80 also runs on
  /// later cards, some of which give a block only 99 KiB.
  int64_t bufferedBytes;
  /// The bytes of each row of a contraction's factor that one step takes.
  int64_t depthBytes;
  /// Whether it has tensor maps and `wgmma`.
  bool isHopper;
};

constexpr std::array<Chip, 2> kChips{
    {{"sm_80", 163 << 10, 96 << 10, 64, false},
     {"sm_90a", 227 << 10, 200 << 10, 128, true}}};

/// Reports a name that is none of `kChips`.
inline FailureOr<Chip> findChip(Location loc, StringRef name) {
  for (const Chip &chip : kChips)
    if (chip.name == name)
      return chip;
  return emitError(loc) << "unknown chip '" << name
                        << "'; the choices are sm_80, sm_90a";
}

} // namespace mlir::mask

#endif // MASK_LIB_TARGET_CHIPS_H
