// A tile as the target holds it: rows of one-dimensional vectors.

#ifndef MASK_LIB_BACKENDS_CPU_UNROLLED_H
#define MASK_LIB_BACKENDS_CPU_UNROLLED_H

#include "Mask/Target/Target.h"
#include "mlir/IR/Builders.h"
#include "mlir/Transforms/FoldUtils.h"

namespace mlir::mask {

/// A run-time extent, and the constants between which it lies.
struct Length {
  Value value;
  int64_t min;
  int64_t max;
};

/// The shape of an unrolled tile. Its last dimension runs along the lanes and
/// is cut into columns, one vector each. The others, in row-major order, number
/// the rows. A tile of rank 0 counts as one of a single element.
struct Box {
  SmallVector<int64_t> shape;
  SmallVector<Length> extents;

  int64_t getRank() const { return static_cast<int64_t>(shape.size()); }
  int64_t getNumRows() const;
  /// The indices of a row in all dimensions but the last.
  SmallVector<int64_t> getPosition(int64_t row) const;
  int64_t getRow(ArrayRef<int64_t> position) const;
  /// Whether the row may hold a valid element.
  bool isLive(int64_t row) const;
  /// The box of some of the dimensions, in the given order.
  Box pick(ArrayRef<int64_t> dims) const;
};

struct Unrolled : Box {
  VectorType type;
  /// Row by row. A vector that cannot hold a valid element is zero.
  SmallVector<Value> vectors;

  int64_t getLanes() const { return type.getNumElements(); }
  int64_t getNumColumns() const;
  Value &at(int64_t row, int64_t column);
  Value at(int64_t row, int64_t column) const;
  SmallVector<Value> getColumn(int64_t column) const;
  /// Calls `visit(row, column)` on each vector that may hold a valid element.
  void forEachLive(function_ref<void(int64_t, int64_t)> visit) const;
};

/// Builds the vector code that all lowerings share. A null mask or condition
/// stands for one that is always true.
class UnrollBuilder : public ImplicitLocOpBuilder {
public:
  UnrollBuilder(Operation *root, Target target)
      : ImplicitLocOpBuilder(root->getLoc(), root->getContext()),
        target(std::move(target)), constants(root->getContext()) {}

  /// Each constant is made once in a function.
  Value constant(TypedAttr value);
  Value index(int64_t value);
  Value add(Value lhs, Value rhs);
  Value add(Value lhs, int64_t rhs) { return add(lhs, index(rhs)); }
  Value multiply(Value lhs, Value rhs);
  Length length(int64_t value) { return {index(value), value, value}; }
  Value zero(Type type);
  Value splat(Value scalar, int64_t lanes);
  Value shuffle(Value lhs, Value rhs, int64_t lanes,
                function_ref<int64_t(int64_t)> source);
  Value extract(Value vector, int64_t lane);
  /// `lhs && rhs`. Poison in `rhs` does not spread to where `lhs` is false.
  Value both(Value lhs, Value rhs);
  Value select(Value condition, Value ifTrue, Value ifFalse);
  /// Runs `body` only if `condition` holds; else the results are `otherwise`.
  SmallVector<Value> guard(Value condition, ValueRange otherwise,
                           function_ref<SmallVector<Value>()> body);

  /// How many lanes the vectors of a row of `count` elements get.
  int64_t getLanes(Type element, int64_t count) const;
  /// An unrolled tile of zeros.
  Unrolled makeUnrolled(Box box, Type element, int64_t lanes = 0);
  /// The same with one scalable vector for each row, whatever the capacity.
  Unrolled makeScalable(Box box, VectorType row);

  /// Whether `position` is below `extent`.
  Value isBelow(int64_t position, const Length &extent);
  /// How many of the `lanes` elements from `start` on are below `extent`.
  Length countFrom(int64_t start, int64_t lanes, const Length &extent);
  /// The first `count` of `lanes` lanes.
  Value maskFirst(const Length &count, int64_t lanes);
  Value isRowValid(const Box &box, int64_t row);
  /// The valid lanes of a vector: a mask, or one condition for all of them.
  Value getValid(const Unrolled &unrolled, int64_t row, int64_t column);

  /// The same elements in vectors of another power-of-two length.
  Unrolled rechunk(const Unrolled &unrolled, int64_t lanes);
  /// Dimension k of the result is dimension `permutation[k]` of `unrolled`.
  Unrolled transpose(const Unrolled &unrolled, ArrayRef<int64_t> permutation);
  /// Dimension k of `unrolled` becomes dimension `dims[k]` of `box`; it is
  /// repeated along the others.
  Unrolled broadcast(const Unrolled &unrolled, const Box &box,
                     ArrayRef<int64_t> dims, int64_t lanes = 0);

  const Target target;

private:
  OperationFolder constants;
};

/// The width in a register. An `i1` counts as 32 bits, as the result of a
/// typical comparison does.
int64_t getLaneBits(Type element);

} // namespace mlir::mask

#endif // MASK_LIB_BACKENDS_CPU_UNROLLED_H
