// The arrays that a nest of loops over tiles walks, as the arguments of the
// function that is to stand for the nest.

#ifndef MASK_LIB_TILES_NESTARRAYS_H
#define MASK_LIB_TILES_NESTARRAYS_H

#include "Memory.h"
#include "MergedNest.h"

#include "llvm/ADT/EquivalenceClasses.h"

namespace mlir::mask::tiles {

/// The values of a tile or scalar in all trips, as a memref of the function.
struct Array {
  Value view;
  SmallVector<Axis> axes;
  /// The access that it is the sweep of. Null for a temporary.
  Operation *access = nullptr;
};

/// Whether `op` loads or stores a tile or a scalar, and whether it stores one.
bool isAccess(Operation *op);
bool isStore(Operation *op);

/// The place among `axes` of the one that `counter` walks, or -1.
int64_t findAxis(ArrayRef<Axis> axes, Value counter);

class NestArrays {
public:
  explicit NestArrays(Operation *nest);

  /// Whether all that has an effect in the nest is an access with a sweep.
  bool findSweeps();
  /// Whether each loop around a store takes it to other elements, and any
  /// access to the same memref along with it.
  bool areTripsIndependent();

  /// `value`, from before the nest, in the function.
  Value import(Value value);
  Indices getLengths(ArrayRef<Axis> axes);
  Array getArray(Operation *access);
  /// Storage that the caller provides for `value`.
  Array stage(Value value, const SmallVector<Axis> &axes);
  void requireEqual(Value lhs, Value rhs);
  /// Ends the function.
  MergedNest finish();

protected:
  Operation *nest;
  Hoister h;
  SweepAnalysis analysis;
  /// At the end of the function.
  MemoryBuilder b;
  MergedNest merged;
  /// In the order of the program.
  llvm::MapVector<Operation *, Sweep> sweeps;

private:
  Indices import(ArrayRef<Value> values);
  void shareLengths();

  DenseMap<Value, Value> imported;
  llvm::EquivalenceClasses<Value> equalLengths;
};

} // namespace mlir::mask::tiles

#endif // MASK_LIB_TILES_NESTARRAYS_H
