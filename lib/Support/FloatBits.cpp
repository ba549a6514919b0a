// LLVM has no 8-bit floats, and rounds to `bf16` by one call a lane to
// `__truncsfbf2`, which libgcc 12 lacks.

#include "FloatBits.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/TypeUtilities.h"

#include <cmath>

using namespace mlir;
using namespace mlir::mask;
using arith::CmpFPredicate;
using arith::CmpIPredicate;

Type mask::withElement(Type type, Type element) {
  auto vector = dyn_cast<VectorType>(type);
  return vector ? vector.clone(element) : element;
}

Value mask::createNumber(ImplicitLocOpBuilder &b, Type type, double number) {
  Type element = getElementTypeOrSelf(type);
  TypedAttr value;
  if (isa<FloatType>(element))
    value = FloatAttr::get(element, number);
  else
    value = IntegerAttr::get(element, APInt(element.getIntOrFloatBitWidth(),
                                            static_cast<uint64_t>(number)));
  if (auto vector = dyn_cast<VectorType>(type))
    value = DenseElementsAttr::get(vector, value);
  return arith::ConstantOp::create(b, value);
}

namespace {
constexpr int kSingleFraction = 23;
constexpr int kSingleBias = 127;
constexpr uint32_t kSingleInfinity = 0x7f800000;
constexpr uint32_t kSingleNaN = 0x7fc00000;

/// Emits the conversions of one narrow type, in 32-bit lanes.
class Converter {
public:
  Converter(ImplicitLocOpBuilder &builder, Type shape, FloatType narrow)
      : b(builder), ints(withElement(shape, b.getI32Type())),
        singles(withElement(shape, b.getF32Type())),
        narrows(withElement(shape, narrow)),
        codes(withElement(shape, b.getIntegerType(narrow.getWidth()))),
        format(narrow.getFloatSemantics()),
        fraction(static_cast<int>(narrow.getFPMantissaWidth()) - 1),
        dropped(kSingleFraction - fraction),
        leastExponent(APFloat::semanticsMinExponent(format)),
        rebias((kSingleBias + leastExponent - 1) << fraction),
        largest(APFloat::getLargest(format).bitcastToAPInt().getZExtValue()),
        hasOneZero(!APFloat::getZero(format, true).isNegative()) {}

  Value extend(Value narrow) {
    Value code = arith::ExtUIOp::create(
        b, ints, arith::BitcastOp::create(b, codes, narrow));
    Value bits = &format == &APFloat::BFloat()
                     ? with<arith::ShLIOp>(code, dropped)
                     : extendByte(code);
    return arith::BitcastOp::create(b, singles, bits);
  }

  Value round(Value single) {
    Value bits = arith::BitcastOp::create(b, ints, single);
    Value isNaN = arith::CmpFOp::create(b, CmpFPredicate::UNO, single, single);
    Value code =
        &format == &APFloat::BFloat()
            ? with<arith::ShRUIOp>(
                  select(isNaN, number(kSingleNaN), addHalf(bits)), dropped)
            : roundToByte(bits, isNaN);
    return arith::BitcastOp::create(b, narrows,
                                    arith::TruncIOp::create(b, codes, code));
  }

private:
  Value number(double value) { return createNumber(b, ints, value); }
  template <typename Op>
  Value with(Value lhs, double rhs) {
    return Op::create(b, lhs, number(rhs));
  }
  Value compare(CmpIPredicate predicate, Value lhs, double rhs) {
    return arith::CmpIOp::create(b, predicate, lhs, number(rhs));
  }
  Value select(Value condition, Value ifTrue, Value ifFalse) {
    return arith::SelectOp::create(b, condition, ifTrue, ifFalse);
  }

  /// Makes dropping the low bits round to nearest, and a tie to even.
  Value addHalf(Value bits) {
    Value isOdd = with<arith::AndIOp>(with<arith::ShRUIOp>(bits, dropped), 1);
    return arith::AddIOp::create(
        b, with<arith::AddIOp>(bits, (1 << (dropped - 1)) - 1), isOdd);
  }

  Value extendByte(Value code) {
    Value size = with<arith::AndIOp>(code, 0x7f);
    Value normal =
        with<arith::ShLIOp>(with<arith::AddIOp>(size, rebias), dropped);
    // A product with a subnormal `f32` would be shorter, and slow on some CPUs.
    Value small = arith::MulFOp::create(
        b, arith::SIToFPOp::create(b, singles, size),
        createNumber(b, singles, std::exp2(leastExponent - fraction)));
    Value bits = select(compare(CmpIPredicate::slt, size, 1 << fraction),
                        arith::BitcastOp::create(b, ints, small), normal);
    // A type with one zero has its NaN in the place of the other.
    Value isSpecial = hasOneZero ? compare(CmpIPredicate::eq, code, 0x80)
                                 : compare(CmpIPredicate::sgt, size, largest);
    Value special = APFloat::semanticsHasInf(format)
                        ? with<arith::OrIOp>(normal, kSingleInfinity)
                        : number(kSingleNaN);
    Value sign = with<arith::ShLIOp>(with<arith::AndIOp>(code, 0x80), 24);
    return arith::OrIOp::create(b, select(isSpecial, special, bits), sign);
  }

  Value roundToByte(Value bits, Value isNaN) {
    Value size = with<arith::AndIOp>(bits, INT32_MAX);
    Value normal = with<arith::SubIOp>(
        with<arith::ShRUIOp>(addHalf(size), dropped), rebias);
    // In a sum with this number, the last bit is worth the least subnormal.
    Value unit = createNumber(b, singles, std::exp2(leastExponent + dropped));
    Value sum = arith::AddFOp::create(
        b, arith::BitcastOp::create(b, singles, size), unit);
    Value small =
        arith::SubIOp::create(b, arith::BitcastOp::create(b, ints, sum),
                              arith::BitcastOp::create(b, ints, unit));
    Value code =
        select(compare(CmpIPredicate::slt, size,
                       (kSingleBias + leastExponent) << kSingleFraction),
               small, normal);
    // The code after the largest number is the infinity, or else the NaN.
    code = with<arith::MinSIOp>(code, largest + 1);
    if (APFloat::semanticsHasInf(format))
      code = select(isNaN, number(0x7f), code);
    Value sign = with<arith::AndIOp>(with<arith::ShRUIOp>(bits, 24), 0x80);
    if (hasOneZero)
      sign = select(compare(CmpIPredicate::eq, code, 0), code, sign);
    return arith::OrIOp::create(b, code, sign);
  }

  ImplicitLocOpBuilder &b;
  Type ints, singles, narrows, codes;
  const llvm::fltSemantics &format;
  /// The stored bits of the significand, and those that an `f32` has beyond.
  int fraction, dropped;
  int leastExponent;
  /// What a normal code lacks of the top bits of the equal `f32`.
  int rebias;
  uint32_t largest;
  bool hasOneZero;
};
} // namespace

Value mask::extendByBits(ImplicitLocOpBuilder &b, Value narrow) {
  return Converter(b, narrow.getType(),
                   cast<FloatType>(getElementTypeOrSelf(narrow)))
      .extend(narrow);
}

Value mask::roundByBits(ImplicitLocOpBuilder &b, Value single,
                        FloatType narrow) {
  return Converter(b, single.getType(), narrow).round(single);
}

Value mask::roundToOdd(ImplicitLocOpBuilder &b, Value twice) {
  Type singles = withElement(twice.getType(), b.getF32Type());
  Type ints = withElement(twice.getType(), b.getI32Type());
  Value nearest = arith::TruncFOp::create(b, singles, twice);
  Value reached = math::AbsFOp::create(
      b, arith::ExtFOp::create(b, twice.getType(), nearest));
  Value size = math::AbsFOp::create(b, twice);
  auto compare = [&](CmpFPredicate predicate) -> Value {
    return arith::ExtUIOp::create(
        b, ints, arith::CmpFOp::create(b, predicate, reached, size));
  };
  Value bits = arith::BitcastOp::create(b, ints, nearest);
  bits = arith::SubIOp::create(b, bits, compare(CmpFPredicate::OGT));
  bits = arith::OrIOp::create(b, bits, compare(CmpFPredicate::ONE));
  return arith::BitcastOp::create(b, singles, bits);
}
