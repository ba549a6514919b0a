// What is decided for a kernel as a whole, before its ops are lowered.

#ifndef MASK_LIB_BACKENDS_GPU_BLOCKS_PLAN_H
#define MASK_LIB_BACKENDS_GPU_BLOCKS_PLAN_H

#include "Layout.h"
#include "Mask/IR/MaskOps.h"
#include "Target/Chips.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/IR/Remarks.h"

#include <deque>
#include <map>

namespace mlir::mask::threads {

/// Of each allocation in shared memory: what the target of a tensor copy needs.
constexpr int64_t kSharedAlignment = 128;
/// A swizzle repeats after at most so many bytes.
constexpr int64_t kSwizzleAlignment = 1024;

/// On an `llvm.alloca` that holds a copy of a kernel's parameter. The hardware
/// cannot read that copy, so the parameter's own address takes its place.
constexpr StringLiteral kParameterAttr = "mask.parameter";

enum class AccessMode : uint8_t { Auto, Pointer, Block };

struct Options {
  Chip chip;
  Strategy strategy;
  AccessMode access;
};

/// The strategy that `op`, or the nearest loop around it, or the option names.
Strategy getStrategy(Operation *op, const Options &options);

/// The distance between two elements in memory.
int64_t getBytes(Type element);

/// Whether elements fill their bytes, so that one access can move several.
bool isPackable(Type element);

/// Whether the threads share the work for each result of `op`.
bool reducesFreely(ReduceOp op);

/// Whether `op` is a contraction that `mma.sync` can do.
bool suitsTensorCores(ContractOp op);

remark::RemarkOpts getRemarkOptions(StringRef name);

/// Gives each tile a layout. Those that meet in an elementwise op or in control
/// flow share one, so that neither moves an element between threads. The result
/// of a reduction and the source of a broadcast take that of their larger tile,
/// so the maxima of rows stay in the threads that hold the rows.
class Plan {
public:
  Plan(gpu::LaunchOp launch, const Options &options);

  /// Comes first. Reports a tile of which a thread would hold too much.
  LogicalResult chooseLayouts();
  const Layout &getLayout(Value tileOrScalar) const;
  /// The layout of the box that `op`, which is no contraction, works on.
  const Layout &getDomainLayout(Operation *op) const;
  /// `replacement` takes the place of the tile `old`.
  void replace(Value old, Value replacement);
  /// The most slots that a thread has of any tile of this shape.
  size_t getMostSlots(ArrayRef<int64_t> shape) const;

  gpu::LaunchOp launch;
  Options options;
  int64_t threads = kWarp;

private:
  /// Tiles that share a layout.
  struct Family {
    SmallVector<Value> tiles;
    Ints shape;
    /// The one that adds to these tiles; if several do, one on tensor cores.
    ContractOp contraction;
    std::optional<Layout> layout;

    int64_t getRun() const;
  };

  void findFamilies();
  void chooseThreads();
  Layout chooseLayout(const Family &family) const;
  std::optional<Layout> findProjection(const Family &family) const;

  std::deque<Family> families;
  DenseMap<Value, Family *> familyOf;
  Layout scalarLayout;
  std::map<Ints, size_t> mostSlots;
};

} // namespace mlir::mask::threads

#endif // MASK_LIB_BACKENDS_GPU_BLOCKS_PLAN_H
