// The box of a memref that a load or store touches, and how threads reach it by
// pointers.

#ifndef MASK_LIB_BACKENDS_GPU_BLOCKS_FOOTPRINT_H
#define MASK_LIB_BACKENDS_GPU_BLOCKS_FOOTPRINT_H

#include "BlockBuilder.h"

namespace mlir::mask::threads {

struct Footprint {
  /// Expects an access that is `in_bounds`. The extents of its extra mask cut
  /// the box too, unless it `ignoresMask`.
  Footprint(BlockBuilder &b, AccessOpInterface op, bool ignoresMask = false);

  /// The subscripts of a point of the tile.
  Values locate(ValueRange point) const;
  /// Whether each row starts at a multiple of `bytes`. False is a constant if a
  /// static stride proves it.
  Value isAligned(int64_t bytes) const;

  /// The elements of a load for `layout`, and its else value where `mask` is
  /// false and past the extents.
  Values load(const Layout &layout, ValueRange mask) const;
  /// The same, whatever the strategy, with no way through shared memory.
  Values loadDirectly(const Layout &layout, ValueRange mask) const;
  void store(const Layout &layout, ValueRange slots, ValueRange mask) const;
  Value getElseValue() const;

  BlockBuilder &b;
  mutable AccessOpInterface op;
  TypedValue<MemRefType> memory;
  Values offsets;
  Ints dims;
  Values extents;

private:
  /// A memref of the `count` elements from `point` on. Made outside the test
  /// of an access, it lets all accesses to a row share one multiplication.
  Value viewRun(ValueRange point, int64_t count) const;
  /// Calls `emit` with the extents and the elements of one access that suit
  /// the tile at run time, or else `shifted`, which takes any rows.
  Values dispatch(const Layout &layout,
                  function_ref<Values(ValueRange, int64_t)> emit,
                  function_ref<Values()> shifted) const;
};

/// Whether rows at any address can move in aligned runs, which are then shifted
/// between the lanes.
bool canShift(const Layout &layout, Type element);
/// Leaves zero past the extents.
Values loadShifted(const Footprint &footprint, const Layout &layout);
void storeShifted(const Footprint &footprint, const Layout &layout,
                  ValueRange slots);

/// `count` neighbouring elements of `memory`, in one aligned access.
Values loadRun(BlockBuilder &b, Value memory, ValueRange position,
               int64_t count);
void storeRun(BlockBuilder &b, ValueRange elements, Value memory,
              ValueRange position);
/// The same as one vector of integers, of 32 bits each if there are as many.
Value loadWords(BlockBuilder &b, Value memory, ValueRange position,
                int64_t count);
Value packWords(BlockBuilder &b, ValueRange elements);
Values unpackWords(BlockBuilder &b, Value words, Type element);

/// The stride of each dimension of `memory`, in bytes.
Values getByteStrides(BlockBuilder &b, Value memory);
/// The address of an element of `memory`, by default the first, as an index.
Value getAddress(BlockBuilder &b, Value memory, ValueRange position = {});
/// Whether `value` is a multiple of a power of two.
Value isMultiple(BlockBuilder &b, Value value, int64_t factor);
/// Whether the types allow accesses to several elements of a row at once.
bool hasDenseRows(AccessOpInterface op);

/// The address spaces of NVVM. The host has only the first.
enum class Space : uint8_t { Generic = 0, Global = 1, Shared = 3 };
/// An LLVM pointer to `address`.
Value toPointer(BlockBuilder &b, Value address, Space space);

} // namespace mlir::mask::threads

#endif // MASK_LIB_BACKENDS_GPU_BLOCKS_FOOTPRINT_H
