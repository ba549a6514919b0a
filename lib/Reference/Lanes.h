// The vocabulary in which the reference states each op: tiles in memory, loops
// over lanes, and integers too wide to wrap.

#ifndef MASK_LIB_REFERENCE_LANES_H
#define MASK_LIB_REFERENCE_LANES_H

#include "Mask/IR/MaskOps.h"
#include "mlir/Transforms/DialectConversion.h"

namespace mlir::mask::reference {

using Values = SmallVector<Value>;

/// A tile at run time. The op that defines it writes the valid lanes of `data`,
/// and nothing changes them later. The other lanes are never touched.
struct Tile {
  Value data;
  Values extents;
};

/// A memref, tensor, buffer or tile, and the bounds of an access to it at this
/// point.
struct Memory {
  Value data;
  Values shape;
};

/// The entries of `values` at `dims`.
Values pick(ValueRange values, ArrayRef<int64_t> dims);

/// The loop that each dimension of an operand follows.
SmallVector<int64_t> getLoops(AffineMap map);

/// Builds the scalar code for one op. A lane is one index for each dimension.
class LaneBuilder : public ImplicitLocOpBuilder {
public:
  LaneBuilder(Operation *op, ConversionPatternRewriter &rewriter)
      : ImplicitLocOpBuilder(op->getLoc(), rewriter), op(op),
        rewriter(rewriter) {}

  /// The tile that an operand was converted to. A scalar gives one of rank 0.
  Tile getTile(ValueRange converted);
  /// The memory that `original` was converted to.
  Memory getMemory(Value original, ValueRange converted);
  /// A tile with the capacity and elements of `type`, still to be written.
  Tile allocate(Type type, ValueRange extents);
  /// Replaces the op. A tile of rank 0 may stand for a scalar result.
  void replaceWith(ArrayRef<Tile> results);
  void replaceWithValues(SmallVector<Values> results);

  /// Reads an element of a memref or tensor.
  Value read(Value data, ValueRange lane);
  /// Writes an element, and returns the memref itself or the new tensor.
  Value write(Value element, Value data, ValueRange lane);

  /// Runs `body` for each lane within `extents`, in row-major order.
  void forEachLane(ValueRange extents, function_ref<void(ValueRange)> body);
  /// The same, with one value carried from lane to lane.
  Value foldLanes(ValueRange extents, Value init,
                  function_ref<Value(ValueRange, Value)> body);
  /// A new tile whose valid lanes are what `element` returns for them.
  Tile generate(Type type, ValueRange extents,
                function_ref<Value(ValueRange)> element);
  /// Runs `body` only if `condition` holds.
  void when(Value condition, function_ref<void()> body);
  /// What `body` returns if `condition` holds. If not, it does not run.
  Value whenElse(Value condition, function_ref<Value()> body, Value otherwise);

  /// Cuts the entries of `extents` at `dims` to those of `other`.
  void intersect(Values &extents, ValueRange other, ArrayRef<int64_t> dims);
  void intersect(Values &extents, ValueRange other);
  /// Cuts `extents` to `sizes`, which may be negative or absent.
  void cut(Values &extents, ValueRange sizes);

  /// Cuts `extents` to those of the op's extra mask, if it has one.
  void intersectMask(Values &extents, ValueRange convertedMask);
  /// Whether the op's extra mask, if it has one, is true in `lane`.
  Value isSelected(ValueRange convertedMask, ValueRange lane);

  /// The lane that is as far from the end of `dim` as `lane` is from its start.
  Values mirror(ValueRange lane, ValueRange extents, int64_t dim);

  Value index(int64_t value);
  Value zero(Type type);
  Values capacity(Type type);
  /// A signed integer in a type in which a sum or difference of two cannot
  /// wrap.
  Value widen(Value value);
  /// The wide `value`, brought into `[0, limit]`, as an index.
  Value clamp(Value value, Value limit);
  /// Whether each of `positions`, wide or not, is in `[0, shape)`.
  Value isInside(ValueRange positions, ValueRange shape);

private:
  Operation *op;
  ConversionPatternRewriter &rewriter;
};

/// The operands of `Op` after conversion: several values for a tile or buffer.
template <typename Op>
using Operands = typename Op::template GenericAdaptor<ArrayRef<ValueRange>>;

/// One value for each of a list of scalar operands.
Values flatten(ArrayRef<ValueRange> converted);

/// Adds a pattern that replaces each `Op` by calling `lower`.
template <typename Op>
void addLowering(RewritePatternSet &patterns, const TypeConverter &converter,
                 void (*lower)(LaneBuilder &, Op, Operands<Op>)) {
  struct Lowering : OpConversionPattern<Op> {
    Lowering(const TypeConverter &converter, MLIRContext *context,
             decltype(lower) function)
        : OpConversionPattern<Op>(converter, context), function(function) {}

    LogicalResult
    matchAndRewrite(Op op, Operands<Op> operands,
                    ConversionPatternRewriter &rewriter) const override {
      LaneBuilder b(op, rewriter);
      function(b, op, operands);
      return success();
    }

    decltype(lower) function;
  };
  patterns.add<Lowering>(converter, patterns.getContext(), lower);
}

/// The lowerings, by the family of the op.
void addAccessLowerings(RewritePatternSet &patterns,
                        const TypeConverter &converter);
void addComputeLowerings(RewritePatternSet &patterns,
                         const TypeConverter &converter);
void addInnerTiledLowering(RewritePatternSet &patterns,
                           const TypeConverter &converter);
void addMoveLowerings(RewritePatternSet &patterns,
                      const TypeConverter &converter);
void addDebugLowerings(RewritePatternSet &patterns,
                       const TypeConverter &converter);
void addShapeLowerings(RewritePatternSet &patterns,
                       const TypeConverter &converter);

} // namespace mlir::mask::reference

#endif // MASK_LIB_REFERENCE_LANES_H
