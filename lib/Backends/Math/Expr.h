// Arithmetic on scalars and 1-D vectors, written as C++ expressions that emit
// `arith` ops. A plain number takes the type of the `Expr` beside it.

#ifndef MASK_LIB_BACKENDS_MATH_EXPR_H
#define MASK_LIB_BACKENDS_MATH_EXPR_H

#include "Mask/Target/Target.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Builders.h"

#include <limits>
#include <type_traits>

namespace mlir::mask::expr {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();

/// Where expressions go, and the CPU that will run them.
struct Emitter {
  Emitter(Operation *before, const Target &target)
      : builder(before->getLoc(), before), target(target) {}

  ImplicitLocOpBuilder builder;
  const Target &target;
};

class Expr;

/// An `Expr`, or a number that has no type yet.
class Term {
public:
  Term(Expr expr);
  Term(double number) : real(number) {}
  template <typename T, typename = std::enable_if_t<std::is_integral_v<T>>>
  Term(T number)
      : real(static_cast<double>(number)),
        integer(static_cast<int64_t>(number)) {}

  /// The expression, or the number as a constant of the type of `peer`.
  Expr like(Expr peer) const;
  /// Whichever of the two is an expression.
  static Expr getPeer(Term a, Term b);

private:
  Emitter *emitter = nullptr;
  Value value;
  double real = 0;
  int64_t integer = 0;
};

class Expr {
public:
  Expr(Emitter &emitter, Value value) : emitter(&emitter), value(value) {}

  operator Value() const { return value; }
  Emitter &getEmitter() const { return *emitter; }
  ImplicitLocOpBuilder &getBuilder() const { return emitter->builder; }
  const Target &getTarget() const { return emitter->target; }

  Type getType() const { return value.getType(); }
  Type getElementType() const;
  /// This shape, with other elements.
  Type getTypeOf(Type element) const;
  bool isFloat() const { return isa<FloatType>(getElementType()); }
  unsigned getWidth() const { return getElementType().getIntOrFloatBitWidth(); }
  /// The stored bits of a float's significand.
  int getFractionBits() const;
  int getExponentBias() const;
  /// One of two alternatives, for `f32` and for `f64`.
  template <typename T>
  T byWidth(T single, T twice) const {
    return getWidth() == 32 ? single : twice;
  }

  Expr wrap(Value other) const { return {*emitter, other}; }
  Expr constant(Term number) const { return number.like(*this); }
  template <typename Op, typename... Args>
  Expr emit(Args &&...args) const {
    return wrap(Op::create(getBuilder(), std::forward<Args>(args)...));
  }
  /// The unary `Op` of this value.
  template <typename Op>
  Expr apply() const {
    return emit<Op>(value);
  }
  /// The cast `Op` of this value to other elements.
  template <typename Op>
  Expr cast(Type element) const {
    return emit<Op>(getTypeOf(element), value);
  }
  /// The same bits as an integer, or as a float.
  Expr asInt() const;
  Expr asFloat() const;
  /// A float, extended or rounded to `element` if it has another type.
  Expr resize(Type element) const;

private:
  Emitter *emitter;
  Value value;
};

Expr operator+(Term a, Term b);
Expr operator-(Term a, Term b);
Expr operator*(Term a, Term b);
/// For floats.
Expr operator/(Term a, Term b);
Expr operator-(Expr a);
Expr operator&(Term a, Term b);
Expr operator|(Term a, Term b);
Expr operator<<(Term a, Term b);
/// Shifts zeros in.
Expr operator>>(Term a, Term b);
/// Integers compare as signed. Only `!=` is true of a NaN.
Expr operator<(Term a, Term b);
Expr operator>(Term a, Term b);
Expr operator==(Term a, Term b);
Expr operator!=(Term a, Term b);

Expr select(Expr condition, Term ifTrue, Term ifFalse);
Expr isNaN(Expr x);
Expr abs(Expr x);
Expr sqrt(Expr x);
Expr copySign(Expr magnitude, Expr sign);
/// Both give `x` if either is a NaN or both are zeros, as x86 does in one step.
Expr atMost(Expr x, Term limit);
Expr atLeast(Expr x, Term limit);
/// `a * b + c`, fused where the CPU can.
Expr mulAdd(Expr a, Term b, Term c);
/// By Horner's rule; the constant term comes first.
Expr polynomial(Expr x, ArrayRef<double> coefficients);
/// Whether any lane is true, as a scalar that is safe to branch on even when
/// idle lanes are poison.
Expr anyLane(Expr condition);

/// Whether `Expr` can hold a value of `type`, once it is flattened.
bool isFlattenable(Type type, const Target &target);

/// Whether `op` is in the region of a mask op, where no vector may appear.
bool isInTileOp(Operation *op);
/// What `build` makes of `operands`, in the place of the elementwise `result`.
/// It gets vectors in one dimension, and floats narrower than `f32` as `f32`.
void replaceElementwise(Value result, ValueRange operands, const Target &target,
                        function_ref<Expr(ArrayRef<Expr>)> build);

/// Lets intrinsics, which need whole registers, take operands of any length:
/// `build` gets them a register at a time, and returns one of the first's type.
Expr onFullRegisters(ArrayRef<Expr> operands,
                     function_ref<Expr(ArrayRef<Expr>)> build);
/// Calls the LLVM intrinsic `name`, whose result has the type of `like`.
Expr callIntrinsic(Expr like, const Twine &name, ValueRange operands);
/// Calls `llvm.x86.avx512.mask.NAME` for the type of `like`, on all lanes and
/// in the current rounding mode.
Expr callAVX512(Expr like, StringRef name, ValueRange operands);

} // namespace mlir::mask::expr

#endif // MASK_LIB_BACKENDS_MATH_EXPR_H
