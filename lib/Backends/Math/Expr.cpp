#include "Expr.h"

#include "Mask/IR/MaskDialect.h"
#include "Support/NarrowFloats.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"

namespace mlir::mask::expr {

Term::Term(Expr expr) : emitter(&expr.getEmitter()), value(expr) {}

Expr Term::like(Expr peer) const {
  if (value)
    return peer.wrap(value);
  Type element = peer.getElementType();
  TypedAttr number;
  if (peer.isFloat())
    number = FloatAttr::get(element, real);
  else
    number = IntegerAttr::get(
        element,
        APInt(64, integer, /*isSigned=*/true).sextOrTrunc(peer.getWidth()));
  if (auto vector = dyn_cast<VectorType>(peer.getType()))
    number = DenseElementsAttr::get(vector, number);
  return peer.emit<arith::ConstantOp>(number);
}

Expr Term::getPeer(Term a, Term b) {
  const Term &typed = a.value ? a : b;
  return {*typed.emitter, typed.value};
}

Type Expr::getElementType() const { return getElementTypeOrSelf(value); }

Type Expr::getTypeOf(Type element) const {
  auto vector = dyn_cast<VectorType>(getType());
  return vector ? vector.clone(element) : element;
}

int Expr::getFractionBits() const {
  return static_cast<int>(
             llvm::cast<FloatType>(getElementType()).getFPMantissaWidth()) -
         1;
}

int Expr::getExponentBias() const {
  return APFloat::semanticsMaxExponent(
      llvm::cast<FloatType>(getElementType()).getFloatSemantics());
}

Expr Expr::asInt() const {
  return cast<arith::BitcastOp>(getBuilder().getIntegerType(getWidth()));
}

Expr Expr::asFloat() const {
  return cast<arith::BitcastOp>(
      byWidth(getBuilder().getF32Type(), getBuilder().getF64Type()));
}

Expr Expr::resize(Type element) const {
  if (element == getElementType())
    return *this;
  return element.getIntOrFloatBitWidth() > getWidth()
             ? cast<arith::ExtFOp>(element)
             : cast<arith::TruncFOp>(element);
}

/// Emits `Op`, with `leading` before the two operands.
template <typename Op, typename... Leading>
static Expr binary(Term a, Term b, Leading... leading) {
  Expr peer = Term::getPeer(a, b);
  Value lhs = a.like(peer);
  Value rhs = b.like(peer);
  return peer.emit<Op>(leading..., lhs, rhs);
}

template <typename FloatOp, typename IntOp>
static Expr arithmetic(Term a, Term b) {
  return Term::getPeer(a, b).isFloat() ? binary<FloatOp>(a, b)
                                       : binary<IntOp>(a, b);
}

static Expr compare(Term a, Term b, arith::CmpFPredicate ofFloats,
                    arith::CmpIPredicate ofInts) {
  return Term::getPeer(a, b).isFloat() ? binary<arith::CmpFOp>(a, b, ofFloats)
                                       : binary<arith::CmpIOp>(a, b, ofInts);
}

Expr operator+(Term a, Term b) {
  return arithmetic<arith::AddFOp, arith::AddIOp>(a, b);
}
Expr operator-(Term a, Term b) {
  return arithmetic<arith::SubFOp, arith::SubIOp>(a, b);
}
Expr operator*(Term a, Term b) {
  return arithmetic<arith::MulFOp, arith::MulIOp>(a, b);
}
Expr operator/(Term a, Term b) { return binary<arith::DivFOp>(a, b); }
Expr operator-(Expr a) { return a.apply<arith::NegFOp>(); }
Expr operator&(Term a, Term b) { return binary<arith::AndIOp>(a, b); }
Expr operator|(Term a, Term b) { return binary<arith::OrIOp>(a, b); }
Expr operator<<(Term a, Term b) { return binary<arith::ShLIOp>(a, b); }
Expr operator>>(Term a, Term b) { return binary<arith::ShRUIOp>(a, b); }

Expr operator<(Term a, Term b) {
  return compare(a, b, arith::CmpFPredicate::OLT, arith::CmpIPredicate::slt);
}
Expr operator>(Term a, Term b) {
  return compare(a, b, arith::CmpFPredicate::OGT, arith::CmpIPredicate::sgt);
}
Expr operator==(Term a, Term b) {
  return compare(a, b, arith::CmpFPredicate::OEQ, arith::CmpIPredicate::eq);
}
Expr operator!=(Term a, Term b) {
  return compare(a, b, arith::CmpFPredicate::UNE, arith::CmpIPredicate::ne);
}

Expr select(Expr condition, Term ifTrue, Term ifFalse) {
  return binary<arith::SelectOp>(ifTrue, ifFalse, Value(condition));
}

Expr isNaN(Expr x) {
  return binary<arith::CmpFOp>(x, x, arith::CmpFPredicate::UNO);
}
Expr abs(Expr x) { return x.apply<math::AbsFOp>(); }
Expr sqrt(Expr x) { return x.apply<math::SqrtOp>(); }
Expr copySign(Expr magnitude, Expr sign) {
  return binary<math::CopySignOp>(magnitude, sign);
}

Expr atMost(Expr x, Term limit) {
  Expr bound = x.constant(limit);
  return select(bound < x, bound, x);
}

Expr atLeast(Expr x, Term limit) {
  Expr bound = x.constant(limit);
  return select(bound > x, bound, x);
}

Expr mulAdd(Expr a, Term b, Term c) {
  if (!a.getTarget().hasFusedMultiplyAdd())
    return a * b + c;
  Value factor = b.like(a);
  Value addend = c.like(a);
  return a.emit<math::FmaOp>(Value(a), factor, addend);
}

Expr polynomial(Expr x, ArrayRef<double> coefficients) {
  Expr sum = x.constant(coefficients.back());
  for (double coefficient : llvm::reverse(coefficients.drop_back()))
    sum = mulAdd(sum, x, coefficient);
  return sum;
}

Expr anyLane(Expr condition) {
  Expr settled = condition.apply<LLVM::FreezeOp>();
  if (!isa<VectorType>(settled.getType()))
    return settled;
  return settled.emit<vector::ReductionOp>(vector::CombiningKind::OR,
                                           Value(settled));
}

bool isInTileOp(Operation *op) {
  while ((op = op->getParentOp()))
    if (isa_and_present<MaskDialect>(op->getDialect()))
      return true;
  return false;
}

bool isFlattenable(Type type, const Target &target) {
  if (auto vector = dyn_cast<VectorType>(type)) {
    if (vector.isScalable() &&
        (vector.getRank() != 1 || !target.hasScalableVectors()))
      return false;
    type = vector.getElementType();
  }
  return isa<IntegerType, BFloat16Type, Float16Type, Float32Type, Float64Type>(
             type) ||
         isFloat8(type);
}

void replaceElementwise(Value result, ValueRange operands, const Target &target,
                        function_ref<Expr(ArrayRef<Expr>)> build) {
  Emitter emitter(result.getDefiningOp(), target);
  ImplicitLocOpBuilder &b = emitter.builder;
  auto flatten = [&](Value operand) {
    auto vector = dyn_cast<VectorType>(operand.getType());
    if (vector && vector.getRank() != 1)
      operand = b.createOrFold<vector::ShapeCastOp>(
          VectorType::get(vector.getNumElements(), vector.getElementType()),
          operand);
    Expr flat(emitter, operand);
    if (!flat.isFloat() || flat.getWidth() >= 32)
      return flat;
    return flat.wrap(
        b.createOrFold<arith::ExtFOp>(flat.getTypeOf(b.getF32Type()), operand));
  };
  Expr flat = build(llvm::map_to_vector(operands, flatten));
  Value replacement = flat.resize(getElementTypeOrSelf(result));
  if (replacement.getType() != result.getType())
    replacement = vector::ShapeCastOp::create(b, result.getType(), replacement);
  result.replaceAllUsesWith(replacement);
}

Expr onFullRegisters(ArrayRef<Expr> operands,
                     function_ref<Expr(ArrayRef<Expr>)> build) {
  Expr first = operands.front();
  int64_t lanes = first.getTarget().getLanes(first.getElementType());
  auto type = dyn_cast<VectorType>(first.getType());
  if (type && type.getNumElements() == lanes)
    return build(operands);
  auto onPieces = [&](function_ref<Expr(Value)> cut) {
    return build(llvm::map_to_vector(operands, cut));
  };
  if (!type) {
    Value piece = onPieces([&](Value scalar) {
      return first.emit<vector::BroadcastOp>(
          VectorType::get(lanes, scalar.getType()), scalar);
    });
    return first.emit<vector::ExtractOp>(piece, 0);
  }

  int64_t length = type.getNumElements();
  Expr result = first;
  for (int64_t start = 0; start < length; start += lanes) {
    int64_t count = std::min(lanes, length - start);
    auto order = llvm::to_vector(llvm::seq(start, start + count));
    order.resize(lanes, vector::ShuffleOp::kPoisonIndex);
    Value piece = onPieces([&](Value whole) {
      return first.emit<vector::ShuffleOp>(whole, whole, order);
    });
    piece = first.emit<vector::ShuffleOp>(piece, piece,
                                          llvm::to_vector(llvm::seq(count)));
    result = first.emit<vector::InsertStridedSliceOp>(
        piece, Value(result), ArrayRef(start), ArrayRef<int64_t>{1});
  }
  return result;
}

Expr callIntrinsic(Expr like, const Twine &name, ValueRange operands) {
  ImplicitLocOpBuilder &b = like.getBuilder();
  return like.wrap(LLVM::CallIntrinsicOp::create(
                       b, like.getType(), b.getStringAttr(name), operands)
                       .getResults());
}

Expr callAVX512(Expr like, StringRef name, ValueRange operands) {
  ImplicitLocOpBuilder &b = like.getBuilder();
  int64_t lanes = cast<VectorType>(like.getType()).getNumElements();
  int64_t bits = lanes * like.getWidth();
  SmallVector<Value> arguments = operands;
  arguments.push_back(
      arith::ConstantIntOp::create(b, -1, std::max<int64_t>(lanes, 8)));
  constexpr int64_t kCurrentRounding = 4;
  if (bits == 512)
    arguments.push_back(arith::ConstantIntOp::create(b, kCurrentRounding, 32));
  return callIntrinsic(like,
                       "llvm.x86.avx512.mask." + name +
                           like.byWidth(".ps.", ".pd.") + Twine(bits),
                       arguments);
}

} // namespace mlir::mask::expr
