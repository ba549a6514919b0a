// A loop whose last tiles are cut short, and what each strategy does to it.

#ifndef MASK_LIB_EDGE_RAGGEDLOOP_H
#define MASK_LIB_EDGE_RAGGEDLOOP_H

#include "Mask/Analysis/Extents.h"
#include "Mask/IR/MaskOps.h"
#include "Mask/Target/Target.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::mask {

/// Some extents in the loop are at most `bound - iv`, what is left of a bound.
struct RaggedLoop {
  /// A dimension of an op's domain that the loop cuts.
  struct Cut {
    Operation *op;
    int64_t dim;
  };

  /// Whether `value` is what is left of one of the bounds.
  bool isLeft(Value value) const;
  bool cuts(const Extent &extent) const;
  /// Whether the loop's own end is the only limit and its step is one tile, so
  /// that only the last iteration is short.
  bool isSimple() const;
  /// False if the bounds are known to be multiples of the tile.
  bool hasEdge() const;
  /// The strategy that the loop, or else an op that it cuts, names.
  Strategy getRequest(Strategy otherwise) const;
  /// Bounds on the distance from the loop's start to its end.
  IndexRange getLength() const;

  mutable scf::ForOp loop;
  int64_t step = 0;
  llvm::SmallSetVector<Value, 2> bounds;
  /// Values from outside the loop that limit the same extents.
  llvm::SmallSetVector<Value, 2> limits;
  /// The largest capacity that is cut.
  int64_t capacity = 0;
  /// The fewest elements that are worth dropping: one row, or one vector.
  int64_t versionStep = 0;
  /// Roughly the instructions in the loop's body.
  int64_t size = 0;
  /// Whether it cuts the rows of a tile whose width follows the hardware's.
  bool hasScalableTiles = false;
  /// Valid until the first loop is rewritten.
  SmallVector<Cut> cutOps;
};

/// The ragged loops under `root`. Each comes after those that it contains or
/// precedes, so that a rewrite in this order spoils no loop that is still to
/// come. Without a target, the sizes and steps of versions are left out.
SmallVector<RaggedLoop> findRaggedLoops(Operation *root,
                                        const ExtentAnalysis &extents,
                                        const Target *target);

/// The vectors in a box of `element`s, as rows and columns.
std::pair<int64_t, int64_t> countVectors(ArrayRef<Extent> box, Type element,
                                         const Target &target);

// Legality. Each says why the strategy is not legal, or nothing.

StringRef whyNotPeel(const RaggedLoop &ragged);
StringRef whyNotPad(const RaggedLoop &ragged);

struct OverlapPlan {
  StringRef whyNot;
  /// Whether the last vector may move back into a tile that is stored already,
  /// and not only within its own.
  bool reachesBack = false;
};
OverlapPlan planOverlap(const RaggedLoop &ragged,
                        const ExtentAnalysis &extents);

// Rewrites.

/// States that every tile of the loop is full.
void assumeFull(const RaggedLoop &ragged);

/// Copies the loop's body for the iteration `index`, in which what is left lies
/// within `left`. Returns the values that it yields.
SmallVector<Value> cloneIteration(OpBuilder &builder, const RaggedLoop &ragged,
                                  Value index, ValueRange carried,
                                  IndexRange left);

/// Emits one version of the last iteration, as `cloneIteration` does.
using EmitVersion = function_ref<SmallVector<Value>(
    ImplicitLocOpBuilder &, Value index, ValueRange carried, IndexRange left)>;

/// Leaves the full tiles to the loop, and the rest to `versions`, among which a
/// tree of branches picks. Returns the ops that hold the rest.
SmallVector<Operation *> peel(const RaggedLoop &ragged,
                              ArrayRef<int64_t> versions,
                              EmitVersion emit = nullptr);

void overlap(const RaggedLoop &ragged, const OverlapPlan &plan,
             ArrayRef<int64_t> versions);

/// Pads the ragged tiles of `ops`, which are in the order of the program:
/// `pad`, or with `keepsMask` `pad-mask`.
void padTiles(ArrayRef<Operation *> ops, const ExtentAnalysis &extents,
              bool keepsMask);

/// Pads the loads that an inner loop repeats, outside that loop, where that is
/// asked for or pays. Returns whether it has, which spoils `loops`.
bool padReusedLoads(ArrayRef<RaggedLoop> loops, Strategy option,
                    const Target &target);

/// `padTiles` for the remainder of a loop, which it peels.
void pad(const RaggedLoop &ragged, ArrayRef<int64_t> versions, bool keepsMask);

} // namespace mlir::mask

#endif // MASK_LIB_EDGE_RAGGEDLOOP_H
