// Every target is little-endian, so factors that lie in a row are their word.

#include "Words.h"

#include "Support/TensorOps.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace mlir::mask;

using Sizes = SmallVector<OpFoldResult>;

namespace {
class WordPacker {
public:
  WordPacker(ImplicitLocOpBuilder &builder, const BodyArray &factors,
             const WordFormat &format)
      : b(builder), factors(factors), format(format),
        factorType(b.getIntegerType(format.bits)),
        wordType(format.getWordType(b)), sizes(factors.getSizes(b)),
        length(toValue(sizes[format.dim])) {
    sizes[format.dim] = getAsOpFoldResult(
        b.createOrFold<arith::CeilDivUIOp>(length, index(format.depth)));
  }

  Value run() {
    if (format.dim + 1 != sizes.size())
      return fillInOrder([&](ValueRange at) { return assemble(at); });
    Value words = copyRows();
    if (isIdentityPermutation(format.order))
      return words;
    return fillInOrder(
        [&](ValueRange at) { return memref::LoadOp::create(b, words, at); });
  }

private:
  Value index(int64_t value) {
    return arith::ConstantIndexOp::create(b, value);
  }
  Value toValue(OpFoldResult size) {
    return getValueOrCreateConstantIndexOp(b, b.getLoc(), size);
  }
  Value integer(IntegerType type, uint64_t value) {
    return arith::ConstantOp::create(
        b, b.getIntegerAttr(type, APInt(type.getWidth(), value)));
  }

  /// The bits of one factor.
  Value emitFactor(ValueRange at) {
    Value factor = factors.emit(b, at);
    if (isa<FloatType>(factor.getType()))
      return arith::BitcastOp::create(b, factorType, factor);
    factor = convertScalarToDtype(b, b.getLoc(), factor, factorType,
                                  format.isUnsigned);
    if (!format.flips)
      return factor;
    return arith::XOrIOp::create(
        b, factor, integer(factorType, uint64_t(1) << (format.bits - 1)));
  }

  /// New words, each of which `compute` makes from the operand's subscripts.
  Value fillInOrder(function_ref<Value(ValueRange)> compute) {
    Value words =
        allocateTemporary(b, applyPermutation(sizes, format.order), wordType);
    fillArrays(b, words, [&](ValueRange at, ValueRange) {
      return SmallVector<Value>{compute(applyPermutation(
          SmallVector<Value>(at), invertPermutationVector(format.order)))};
    });
    return words;
  }

  /// A missing factor loads the last one again, which needs no mask.
  Value assemble(ValueRange at) {
    Value first = arith::MulIOp::create(b, at[format.dim], index(format.depth));
    Value last = arith::SubIOp::create(b, length, index(1));
    Value word;
    for (int64_t place : llvm::seq(format.depth)) {
      Value wanted = b.createOrFold<arith::AddIOp>(first, index(place));
      SmallVector<Value> from(at);
      from[format.dim] = arith::MinSIOp::create(b, wanted, last);
      Value factor = arith::SelectOp::create(
          b, arith::CmpIOp::create(b, arith::CmpIPredicate::sle, wanted, last),
          emitFactor(from), integer(factorType, format.padding));
      factor = b.createOrFold<arith::ShLIOp>(
          arith::ExtUIOp::create(b, wordType, factor),
          integer(wordType, place * format.bits));
      word = word ? arith::OrIOp::create(b, word, factor) : factor;
    }
    return word;
  }

  Value view(Value bytes, ArrayRef<OpFoldResult> shape, Type element) {
    auto [fixed, open] = decomposeMixedValues(shape);
    return memref::ViewOp::create(b, MemRefType::get(fixed, element), bytes,
                                  index(0), open);
  }

  /// Where the factors of a word are neighbours, a padded copy is all it takes.
  Value copyRows() {
    SmallVector<Value> ends =
        llvm::map_to_vector(sizes, [&](auto size) { return toValue(size); });
    Value count = index(wordType.getWidth() / 8);
    for (Value end : ends)
      count = b.createOrFold<arith::MulIOp>(end, count);
    Value bytes = allocateTemporary(b, getAsOpFoldResult(count), b.getI8Type());
    Value words = view(bytes, sizes, wordType);

    SmallVector<Value> begins(ends.size(), index(0));
    begins.back() = b.createOrFold<arith::DivUIOp>(length, index(format.depth));
    Value padding = arith::ConstantOp::create(
        b, b.getIntegerAttr(
               wordType, APInt::getSplat(wordType.getWidth(),
                                         APInt(format.bits, format.padding))));
    scf::buildLoopNest(
        b, b.getLoc(), begins, ends, SmallVector<Value>(ends.size(), index(1)),
        [&](OpBuilder &inner, Location loc, ValueRange at) {
          memref::StoreOp::create(inner, loc, padding, words, at);
        });

    Sizes shape = sizes;
    shape.back() = getAsOpFoldResult(
        b.createOrFold<arith::MulIOp>(ends.back(), index(format.depth)));
    Value rows = view(bytes, shape, factorType);
    shape.back() = getAsOpFoldResult(length);
    rows = memref::SubViewOp::create(
        b, rows, Sizes(shape.size(), b.getIndexAttr(0)), shape,
        Sizes(shape.size(), b.getIndexAttr(1)));
    fillArrays(b, rows, [&](ValueRange at, ValueRange) {
      return SmallVector<Value>{emitFactor(at)};
    });
    return words;
  }

  ImplicitLocOpBuilder &b;
  const BodyArray &factors;
  const WordFormat &format;
  IntegerType factorType;
  IntegerType wordType;
  /// Of the words, in the operand's order.
  Sizes sizes;
  /// The factors along the packed dimension.
  Value length;
};
} // namespace

Value mask::packWords(ImplicitLocOpBuilder &b, const BodyArray &factors,
                      const WordFormat &format) {
  return WordPacker(b, factors, format).run();
}

Value mask::packConstantWords(ImplicitLocOpBuilder &b, ConstantGlobals &globals,
                              Value constant, const WordFormat &format) {
  ConstantView source = *globals.view(constant);
  int64_t length = source.sizes[format.dim];
  int64_t stride = source.strides[format.dim];
  SmallVector<int64_t> shape = source.sizes;
  shape[format.dim] = llvm::divideCeilSigned(length, format.depth);
  applyPermutationToVector(shape, format.order);
  SmallVector<int64_t> strides = applyPermutation(
      computeStrides(shape), invertPermutationVector(format.order));
  for (int64_t &each : strides)
    each *= format.depth;

  // The padding starts out flipped, so that it is right once all is flipped.
  int64_t size = source.elementBytes;
  uint64_t flip = uint64_t(format.flips) << (format.bits - 1);
  std::vector<char> bytes(computeProduct(shape) * format.depth * size);
  auto invert = [&](uint64_t pattern) {
    for (size_t k = 0; pattern != 0 && k < bytes.size(); ++k)
      bytes[k] = static_cast<char>(bytes[k] ^ (pattern >> (k % size * 8)));
  };
  invert(format.padding ^ flip);
  for (int64_t place : llvm::seq(std::min(format.depth, length))) {
    ConstantView part = source;
    part.first += place * stride * size;
    part.sizes[format.dim] =
        llvm::divideCeilSigned(length - place, format.depth);
    part.strides[format.dim] *= format.depth;
    part.copyTo(bytes.data() + place * size, strides);
  }
  invert(flip);
  return globals.create(b, constant, ".words",
                        MemRefType::get(shape, format.getWordType(b)), bytes);
}
