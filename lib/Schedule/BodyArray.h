// A value in the body of a linalg op that can be computed ahead, into an array.
//
// In `c[i, j] += f(a[i, k], s[i, k]) * b[k, j]`, the value of `f` is such an
// array, with the subscripts `(i, k)`.

#ifndef MASK_LIB_SCHEDULE_BODYARRAY_H
#define MASK_LIB_SCHEDULE_BODYARRAY_H

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::mask {

class BodyArray {
public:
  /// Nothing unless `value` comes from scalars, and from memrefs whose
  /// subscripts agree apart from constant ones.
  static std::optional<BodyArray> find(linalg::LinalgOp op, Value value);

  /// The input that it is, if it is just that. Else null.
  Value getInput() const;
  bool readsGlobal() const;
  SmallVector<OpFoldResult> getSizes(ImplicitLocOpBuilder &b) const;
  /// The dimension whose subscript is `loop`, if no other uses that loop.
  std::optional<unsigned> findDim(unsigned loop) const;
  /// Loads and computes one element.
  Value emit(ImplicitLocOpBuilder &b, ValueRange subscripts) const;

  Value value;
  /// From the loops to its subscripts.
  AffineMap map;

private:
  mutable linalg::LinalgOp op;
  SmallVector<OpOperand *> inputs;
  /// In their order.
  SmallVector<Operation *> ops;
};

/// The two factors, if all that `op` does is to add a `product` to its one
/// memref by a `sum`, in an order and a schedule that are left to Mask.
std::optional<std::array<Value, 2>>
matchProductSum(linalg::LinalgOp op, StringRef sum, StringRef product);

/// The fill that the output of `op` starts from, if that can wait until right
/// before `op`.
linalg::FillOp findFill(linalg::LinalgOp op);

/// `memory` at one `index` of a dimension, without that dimension.
Value sliceAt(ImplicitLocOpBuilder &b, Value memory, unsigned dim,
              OpFoldResult index);

/// New aligned storage, which lives until its last use in this block.
Value allocateTemporary(ImplicitLocOpBuilder &b, ArrayRef<OpFoldResult> sizes,
                        Type element);

/// Sets each element of `arrays`, which have one shape, to what `compute` makes
/// of its subscripts and the old elements.
void fillArrays(
    ImplicitLocOpBuilder &b, ValueRange arrays,
    function_ref<SmallVector<Value>(ValueRange, ValueRange)> compute);

/// A generic op that adds the `term` of its inputs' elements to its last
/// operand.
linalg::GenericOp createSum(ImplicitLocOpBuilder &b, ValueRange operands,
                            ArrayRef<AffineMap> maps,
                            function_ref<Value(ValueRange)> term);

} // namespace mlir::mask

#endif // MASK_LIB_SCHEDULE_BODYARRAY_H
