// The descriptors of the tensor memory accelerator (TMA).

#ifndef MASK_RUN_EMULATOR_TENSORMAP_H
#define MASK_RUN_EMULATOR_TENSORMAP_H

#include "llvm/ADT/ArrayRef.h"

namespace mlir::mask::run::emulator {

constexpr unsigned kMaxTensorRank = 5;

/// What the emulator keeps in the 128 opaque bytes. Dimensions count from the
/// innermost.
struct TensorMap {
  uint64_t magic, base;
  uint64_t sizes[kMaxTensorRank], byteStrides[kMaxTensorRank];
  uint16_t box[kMaxTensorRank];
  uint8_t rank, swizzle;
  bool fillsNaN;
};

/// `cuTensorMapEncodeTiled`. Fails on what cuda.h rules out.
int encodeTensorMap(void *map, int dataType, uint32_t rank, void *base,
                    const uint64_t *sizes, const uint64_t *byteStrides,
                    const uint32_t *box, const uint32_t *steps, int interleave,
                    int swizzle, int promotion, int fill);

/// A copy of one box from a tensor into shared memory.
class TensorLoad {
public:
  /// Fills the destination with junk. Fails on what the hardware forbids.
  TensorLoad(uint64_t mapAddress, llvm::ArrayRef<uint64_t> coordinates,
             uint64_t shared);

  uint64_t getNumBytes() const;
  void run() const;

private:
  TensorMap map;
  int64_t origin[kMaxTensorRank];
  uint64_t shared;
};

} // namespace mlir::mask::run::emulator

#endif // MASK_RUN_EMULATOR_TENSORMAP_H
