// The vocabulary in which a block-wide op is written for one of its threads.
//
// Scalars are the same in every thread, and so are extents. So all threads take
// the same way through the program's own control flow, and may meet at a
// barrier anywhere outside a predicate on their own elements.

#ifndef MASK_LIB_BACKENDS_GPU_BLOCKS_BLOCKBUILDER_H
#define MASK_LIB_BACKENDS_GPU_BLOCKS_BLOCKBUILDER_H

#include "Image.h"
#include "Plan.h"
#include "Target/Thresholds.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::mask::threads {

/// One thread's view of a tile.
struct Tile {
  Values slots;
  Values extents;
  /// The constant that every idle slot holds, if there is one.
  Attribute fill = nullptr;
  /// Set if shared memory holds the tile too, for its one contraction.
  std::optional<Image> image = std::nullopt;
};

class BlockBuilder : public ImplicitLocOpBuilder {
public:
  explicit BlockBuilder(Plan &plan);

  // Scalars.

  Value index(int64_t value);
  Values indices(ArrayRef<int64_t> values);
  Value integer(int64_t value, unsigned width);
  Value constant(Attribute value);
  Value zero(Type type) { return constant(getZeroAttr(type)); }
  Value add(Value lhs, Value rhs);
  Value subtract(Value lhs, Value rhs);
  Value multiply(Value lhs, int64_t factor);
  Value min(Value lhs, Value rhs);
  Value clamp(Value value, int64_t low, int64_t high);
  Value less(Value lhs, Value rhs);
  Value equal(Value lhs, int64_t rhs);
  /// False if `lhs` is, even if `rhs` is poison.
  Value both(Value lhs, Value rhs);
  Value select(Value condition, Value lhs, Value rhs);
  Value convert(Value indexOrInteger, Type type);
  /// Repeats a scalar region on `arguments`, and returns what it yields.
  Values run(Block *body, ValueRange arguments);

  // Control flow.

  Values choose(Value condition, function_ref<Values()> ifTrue,
                function_ref<Values()> ifFalse);
  void when(Value condition, function_ref<void()> body);
  /// Visits the points within `extents` in row-major order.
  Values forEach(ValueRange extents, ValueRange carried,
                 function_ref<Values(ValueRange, ValueRange)> body);
  /// Runs `full` if no entry of `extents` is short of `shape`, and else `edge`.
  /// The strategy `mask` runs `edge` whenever that is not known.
  Values splitEdge(Operation *op, ValueRange extents, ArrayRef<int64_t> shape,
                   function_ref<Values()> full, function_ref<Values()> edge);
  /// The same with one body, which gets constant extents in a full tile.
  Values splitEdge(Operation *op, ValueRange extents, ArrayRef<int64_t> shape,
                   function_ref<Values(ValueRange)> body);

  // Threads.

  /// The bits of the thread's number from `first` on, `count` of them.
  Value getThreadBits(int64_t first, int64_t count);
  Value isLeader();
  void barrier();
  /// A barrier that also orders ordinary accesses to shared memory before those
  /// of tensor copies and `wgmma`.
  void publish();
  /// A pointer to 32 bits of each thread, which start as 0 and end up in a
  /// register.
  Value makeCounter();
  /// `value`, an `i32` or `f32`, in a form of which LLVM knows nothing, and
  /// that it does not move.
  Value hide(Value value);

  // Tiles.

  const Layout &getLayout(Value value) const { return plan.getLayout(value); }
  /// A scalar gives a tile of rank 0.
  Tile get(Value value);
  void set(Value value, Tile tile);
  /// Sets `result` to `slots`, with the extents that `domain` gives it.
  void set(OpResult result, ValueRange slots, ValueRange domain);
  /// The extents of the box that `op` works on, as its tiles cut it.
  Values getDomain(Operation *op);
  /// Cuts `extents` to `sizes`, which may be negative.
  void cut(Values &extents, ValueRange sizes, ArrayRef<int64_t> shape);
  /// The operand's element for each slot of its op's domain.
  Values spread(OpOperand &operand);
  /// The same for the op's extra mask, which is true if there is none.
  Values getMask(Operation *op);

  Plan &plan;

  // Shared memory.

  /// Room that stays until the kernel ends. Returns its offset.
  Value reserve(int64_t bytes, int64_t alignment = kSharedAlignment);
  /// Begins an exchange between threads, and ends the last: a barrier, after
  /// which the scratch memory is free.
  void beginExchange();
  /// Room that stays until the next exchange begins.
  Value takeScratch(ArrayRef<int64_t> shape, Type element);
  Image takeScratch(Image image);
  Value view(MemRefType type, Value offset);
  MemRefType getSharedType(ArrayRef<int64_t> shape, Type element);
  static int64_t getSharedBytes(MemRefType type);
  /// Whether the scratch memory can grow to `bytes`.
  bool hasRoomFor(int64_t bytes) const;
  /// What may still be reserved, if later ops need `scratch` bytes at once.
  int64_t getRoom(int64_t scratch) const;
  Value getSharedMemory() const { return shared; }
  int64_t getSharedBytes() const;
  /// The tile in shared memory, for all threads to read after the next barrier.
  Value share(Value tile, int64_t rowPadding = 0);
  void write(const Layout &layout, ValueRange slots, Value array);
  /// Each slot's element of `array`, which spans `dims` of the layout.
  Values read(const Layout &layout, Value array, ArrayRef<int64_t> dims);
  Values read(const Layout &layout, Value array);

  /// Gives the launch its threads and its shared memory.
  void finish();

private:
  void renewThreadNumbers();
  Value takeScratchBytes(int64_t bytes, int64_t alignment);

  DenseMap<Value, Tile> tiles;
  Value shared;
  /// Scratch memory follows what is reserved, whose size is known last.
  arith::ConstantIndexOp scratchStart;
  int64_t reservedBytes = 0;
  int64_t scratchBytes = 0;
  int64_t mostScratchBytes = 0;
  int64_t scratchAlignment = kSharedAlignment;
};

/// Where the slots of a layout lie for this thread.
class Places {
public:
  Places(BlockBuilder &b, const Layout &layout);

  size_t size() const { return layout.slots.size(); }
  Values getPoint(size_t slot) const;
  /// The same place in the nearest run within the capacity.
  Values getClampedPoint(size_t slot) const;
  /// Whether the slot lies within `extents`. A null one does not count.
  Value isWithin(size_t slot, ValueRange extents) const;
  /// Whether this is the first of the threads that hold the same elements, and
  /// so the one to write them.
  Value isOwner() const;

private:
  BlockBuilder &b;
  const Layout &layout;
  Values origin;
};

/// `extents` with null in place of those that are not at `dims`.
Values keepOnly(ValueRange extents, ArrayRef<int64_t> dims);

} // namespace mlir::mask::threads

#endif // MASK_LIB_BACKENDS_GPU_BLOCKS_BLOCKBUILDER_H
