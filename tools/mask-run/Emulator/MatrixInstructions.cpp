// Every fragment here is made of 8x8 matrices of 16-bit elements, of which lane
// `l` holds two neighbors: those from column `l % 4 * 2` of row `l / 4`.

#include "Instructions.h"

#include "Costs.h"
#include "Memory.h"
#include "TensorCore.h"
#include "llvm/ADT/APFloat.h"

#include <cstring>

using namespace mlir::mask::run;
using namespace mlir::mask::run::emulator;
using llvm::APFloat;
using llvm::StringRef;

/// Lanes `8 * i` to `8 * i + 7` give the addresses of the rows of matrix `i`.
static void loadMatrices(Lanes lanes, unsigned count, bool transposes) {
  for (unsigned i = 0; i < count; ++i) {
    uint16_t matrix[8][8];
    uint64_t rows[8];
    for (unsigned row = 0; row < 8; ++row) {
      rows[row] = lanes[(8 * i) + row]->in[0];
      std::memcpy(
          matrix[row],
          translate(rows[row], 16, 16, /*isWrite=*/false, Space::Shared), 16);
    }
    countRequest(rows, 16);
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
      unsigned row = lane / 4, column = lane % 4 * 2;
      uint32_t low = transposes ? matrix[column][row] : matrix[row][column];
      uint32_t high =
          transposes ? matrix[column + 1][row] : matrix[row][column + 1];
      lanes[lane]->out[i] = low | high << 16;
    }
  }
}

static uint64_t roundToHalf(double value) {
  APFloat result(value);
  bool inexact = false;
  result.convert(APFloat::IEEEhalf(), APFloat::rmNearestTiesToEven, &inexact);
  return result.bitcastToAPInt().getZExtValue();
}

/// D = A * B + C for a 16 x `depth` A and a `depth` x 8 B. A's registers go
/// down before they go right, and B's hold its transpose.
static void multiply(Lanes lanes, unsigned depth, const float *values,
                     bool accumulatesHalves) {
  unsigned firstB = depth / 4, firstC = firstB + (depth / 8);
  float a[16][16], b[8][16];
  auto unpack = [&](uint64_t bits, float *pair) {
    pair[0] = values[bits & 0xffff];
    pair[1] = values[bits >> 16];
  };
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    unsigned row = lane / 4, column = lane % 4 * 2;
    const uint64_t *in = lanes[lane]->in;
    for (unsigned i = 0; i < firstB; ++i)
      unpack(in[i], &a[row + (i % 2 * 8)][column + (i / 2 * 8)]);
    for (unsigned i = 0; i < depth / 8; ++i)
      unpack(in[firstB + i], &b[row][column + (i * 8)]);
  }
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    Registers &r = *lanes[lane];
    r.out[0] = r.out[1] = 0;
    for (unsigned i = 0; i < 4; ++i) {
      const float *row = a[(lane / 4) + (i / 2 * 8)];
      const float *column = b[(lane % 4 * 2) + (i % 2)];
      unsigned shift = i % 2 * 16;
      double sum = accumulatesHalves
                       ? values[r.in[firstC + (i / 2)] >> shift & 0xffff]
                       : asFloat(r.in[firstC + i]);
      for (unsigned k = 0; k < depth; ++k)
        sum += double{row[k]} * column[k];
      if (accumulatesHalves)
        r.out[i / 2] |= roundToHalf(sum) << shift;
      else
        r.out[i] = asBits(truncateSum(sum));
    }
  }
}

static Behavior decodeMultiply(StringRef name) {
  unsigned depth = 0;
  if (name.consumeInteger(10, depth) || (depth != 8 && depth != 16) ||
      !name.consume_front(".row.col."))
    return nullptr;
  if (name != "bf16" && name != "f32.f32" && name != "f16.f16")
    return nullptr;
  const float *values = getHalfValues(name == "bf16");
  bool halves = name == "f16.f16";
  return acrossFullWarp(
      [=](Lanes lanes) { multiply(lanes, depth, values, halves); });
}

Behavior emulator::decodeMatrixInstruction(StringRef name) {
  if (name.consume_front("mma.m16n8k"))
    return decodeMultiply(name);
  unsigned count = 0;
  if (!name.consume_front("ldmatrix.sync.aligned.m8n8.x") ||
      name.consumeInteger(10, count))
    return nullptr;
  bool transposes = name.starts_with(".trans");
  return acrossFullWarp(
      [=](Lanes lanes) { loadMatrices(lanes, count, transposes); });
}
