// Decides where the elements of each large tile are computed.

#ifndef MASK_LIB_TILES_FUSIONPLAN_H
#define MASK_LIB_TILES_FUSIONPLAN_H

#include "Operands.h"

#include "llvm/ADT/SetVector.h"

namespace mlir::mask::tiles {

/// An op either gets a loop nest of its own, or is fused: its elements are then
/// computed, or loaded, inside the nests that read them.
class FusionPlan {
public:
  /// `ops` are those being split, each after the ones that it uses.
  explicit FusionPlan(const SetVector<Operation *> &ops);

  bool isFused(Operation *op) const { return readers.contains(op); }
  /// Whether more than the valid shape of a fused op is needed.
  bool isRead(Operation *op) const;
  /// Whether `op`, a reduction or contraction, runs at the one store of its
  /// result, and accumulates in that store's destination.
  bool isSunk(Operation *op) const { return sinks.contains(op); }

private:
  /// A loop nest that needs the elements of a tile.
  struct Reader {
    /// The op at which the nest runs.
    Operation *position;
    /// The op that the nest computes, or null if it copies initial values.
    Operation *root;
    Dims loops;
    /// The nearest pad on the way, below which the extents are smaller.
    Operation *pad = nullptr;
    /// Whether each element is needed several times.
    bool repeats = false;
    unsigned depth = 0;

    bool isSameAs(const Reader &other) const {
      return std::tie(position, root, loops, pad) ==
             std::tie(other.position, other.root, other.loops, other.pad);
    }
  };
  using Readers = SmallVector<Reader, 1>;

  void addReaders(OpOperand &use, Readers &found) const;
  static bool suitsContraction(Operation *op, const Reader &reader);
  static bool canFuse(Operation *op, const Readers &found);

  DenseMap<Operation *, Readers> readers;
  DenseMap<Operation *, Operation *> sinks;
  DenseSet<Operation *> loadedWhole;
};

} // namespace mlir::mask::tiles

#endif // MASK_LIB_TILES_FUSIONPLAN_H
