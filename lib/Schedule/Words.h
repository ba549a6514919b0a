// Packs one operand of a contraction into the words of `mask.dot`. For a depth
// of 4, `b[k, j]` with 6 values of `k` becomes `words[2, j]`:
//
//   words[0, j] = b[0, j]  b[1, j]  b[2, j]  b[3, j]
//   words[1, j] = b[4, j]  b[5, j]  padding  padding

#ifndef MASK_LIB_SCHEDULE_WORDS_H
#define MASK_LIB_SCHEDULE_WORDS_H

#include "BodyArray.h"
#include "Globals.h"

namespace mlir::mask {

struct WordFormat {
  /// The factors in a word, and the bits of each.
  int64_t depth = 0;
  unsigned bits = 0;
  /// How a narrower integer is extended.
  bool isUnsigned = false;
  /// Whether a factor's top bit is inverted. That moves a signed one up to the
  /// range of the unsigned ones, or an unsigned one down.
  bool flips = false;
  /// The bits of a missing factor.
  uint64_t padding = 0;
  /// The dimension along which factors share a word.
  unsigned dim = 0;
  /// The dimensions of the operand, in the order that the words have.
  SmallVector<int64_t> order;

  IntegerType getWordType(Builder &b) const {
    return b.getIntegerType(bits * depth);
  }
};

/// The words, in a temporary.
Value packWords(ImplicitLocOpBuilder &b, const BodyArray &factors,
                const WordFormat &format);

/// The words of `constant`, whose elements must have `format.bits` bits.
Value packConstantWords(ImplicitLocOpBuilder &b, ConstantGlobals &globals,
                        Value constant, const WordFormat &format);

} // namespace mlir::mask

#endif // MASK_LIB_SCHEDULE_WORDS_H
