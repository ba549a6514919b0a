#include "TensorCore.h"

#include "llvm/ADT/APFloat.h"

#include <cmath>

using namespace mlir::mask::run;
using namespace mlir::mask::run::emulator;
using llvm::APFloat;

static std::vector<float> tabulate(const llvm::fltSemantics &semantics) {
  std::vector<float> values(1 << 16);
  for (unsigned bits = 0; bits < values.size(); ++bits)
    values[bits] = APFloat(semantics, llvm::APInt(16, bits)).convertToFloat();
  return values;
}

const float *emulator::getHalfValues(bool isBFloat) {
  static const std::vector<float> bfloats = tabulate(APFloat::BFloat());
  static const std::vector<float> halves = tabulate(APFloat::IEEEhalf());
  return isBFloat ? bfloats.data() : halves.data();
}

float emulator::truncateSum(double sum) {
  auto nearest = static_cast<float>(sum);
  if (std::isfinite(nearest) && std::abs(nearest) > std::abs(sum))
    nearest = std::nextafter(nearest, 0.0F);
  return nearest == 0 ? 0 : nearest;
}

Behavior emulator::acrossFullWarp(std::function<void(Lanes)> exchange) {
  return [exchange = std::move(exchange)](Registers &) {
    meetWarp(~0U, [&](Lanes lanes) {
      if (std::find(lanes, lanes + kWarpSize, nullptr) != lanes + kWarpSize)
        failInKernel("a matrix instruction needs all 32 lanes of its warp");
      exchange(lanes);
    });
  };
}
