// These give the host's results, not the hardware's approximations.

#include "Instructions.h"

#include "llvm/ADT/StringSwitch.h"

#include <cmath>

using namespace mlir::mask::run;
using namespace mlir::mask::run::emulator;
using llvm::StringRef;

using MathFunction = double (*)(double x, double y);

static MathFunction findFunction(StringRef name) {
  return llvm::StringSwitch<MathFunction>(name)
      .Case("ex2", [](double x, double) { return std::exp2(x); })
      .Case("lg2", [](double x, double) { return std::log2(x); })
      .Case("rcp", [](double x, double) { return 1 / x; })
      .Case("sqrt", [](double x, double) { return std::sqrt(x); })
      .Case("rsqrt", [](double x, double) { return 1 / std::sqrt(x); })
      .Case("div", [](double x, double y) { return x / y; })
      .Default(nullptr);
}

static float flushSubnormal(float value) {
  return std::fpclassify(value) == FP_SUBNORMAL ? std::copysign(0.0F, value)
                                                : value;
}

static Behavior onFloats(MathFunction function, bool flushes) {
  return [=](Registers &r) {
    auto flush = [&](float x) { return flushes ? flushSubnormal(x) : x; };
    r.out[0] = asBits(flush(static_cast<float>(
        function(flush(asFloat(r.in[0])), flush(asFloat(r.in[1]))))));
  };
}

static Behavior decodeLibdevice(StringRef name) {
  bool isSingle = name.consume_back("f");
  auto operand = [=](const Registers &r) {
    return isSingle ? asFloat(r.in[0]) : llvm::bit_cast<double>(r.in[0]);
  };
  auto result = [=](double x) {
    return isSingle ? asBits(static_cast<float>(x))
                    : llvm::bit_cast<uint64_t>(x);
  };
  if (name == "rsqrt")
    return [=](Registers &r) { r.out[0] = result(1 / std::sqrt(operand(r))); };
  if (name == "powi")
    return [=](Registers &r) {
      r.out[0] = result(std::pow(operand(r), static_cast<int32_t>(r.in[1])));
    };
  if (name == "isnan" || name == "isnand")
    return [=](Registers &r) { r.out[0] = std::isnan(operand(r)); };
  if (name == "isinf" || name == "isinfd")
    return [=](Registers &r) { r.out[0] = std::isinf(operand(r)); };
  if (name == "finite" || name == "isfinited")
    return [=](Registers &r) { r.out[0] = std::isfinite(operand(r)); };
  return nullptr;
}

Behavior emulator::decodeMathInstruction(StringRef name) {
  if (name.consume_front("__nv_"))
    return decodeLibdevice(name);
  auto [base, modifiers] = name.split('.');
  MathFunction function = findFunction(base);
  if (!function ||
      !(modifiers.consume_front("approx") || modifiers.consume_front("full")))
    return nullptr;
  bool flushes = modifiers.consume_front(".ftz");
  if (!modifiers.empty() && modifiers != ".f" && modifiers != ".f32")
    return nullptr;
  return onFloats(function, flushes);
}
