// Moves single vectors between registers and a strided memref.

#ifndef MASK_LIB_BACKENDS_CPU_MEMORY_H
#define MASK_LIB_BACKENDS_CPU_MEMORY_H

#include "Unrolled.h"

namespace mlir::mask {

/// A memref as one line of elements from the start of its allocation, so that
/// a position is one index and that of a real element is never negative.
struct Line {
  Line(UnrollBuilder &b, Value memref);

  Value elements;
  Value offset;
  SmallVector<Value> strides;
};

/// A null mask selects every lane. Lanes that are not read hold zero.
class Memory {
public:
  /// `forceMasks` asks for masked accesses even where they are slow.
  Memory(UnrollBuilder &builder, Line line, bool forceMasks);

  Value getOffset() const { return line.offset; }
  /// The position of the element at `indices`.
  Value locate(ValueRange indices) const;
  Value getStride(int64_t dim) const { return line.strides[dim]; }
  /// Whether neighbours in memory can be moved as one vector.
  bool hasVectorLayout() const;
  /// Whether the first `count` of `lanes` move in one access, not by halves.
  bool prefersMask(AccessKind kind, const Length &count, int64_t lanes) const;

  /// The first `count` of `lanes` consecutive elements.
  Value loadFirst(Value position, const Length &count, int64_t lanes);
  /// The same for several rows, which share the branches that it may take.
  void storeFirst(SmallVector<Value> positions, const Length &count,
                  SmallVector<Value> vectors);
  Value loadMasked(Value position, Value mask, int64_t lanes);
  /// A vector of the shape of `mask`, which is not null.
  Value loadMasked(Value position, Value mask);
  void storeMasked(Value position, Value mask, Value vector);

  Value loadElement(Value position);
  void storeElement(Value position, Value scalar);
  /// The elements at `position + distances`.
  Value gather(Value position, Value distances, Value mask);
  /// The distances must all differ.
  void scatter(Value position, Value distances, Value mask, Value vector);

private:
  Value loadByHalves(Value position, Value count, int64_t lanes);
  Value isSet(Value count, int64_t bit);

  UnrollBuilder &b;
  bool forceMasks;
  Type element;
  Line line;
};

} // namespace mlir::mask

#endif // MASK_LIB_BACKENDS_CPU_MEMORY_H
