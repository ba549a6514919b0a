// Writes what a nest of loops over tiles computes as linalg ops on whole
// arrays.
//
// Each store becomes a statement, and so does each reduction that it needs. A
// statement runs for all trips before the next one starts. That keeps the
// meaning because different trips touch different elements of whatever is
// written, and because all that meet along an axis have one length.

#ifndef MASK_LIB_TILES_MERGEDNEST_H
#define MASK_LIB_TILES_MERGEDNEST_H

#include "Sweep.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::mask::tiles {

struct MergedNest {
  /// The statements. It is in no module yet.
  OwningOpRef<func::FuncOp> function;
  /// What it takes. A tile or scalar with storage stands for that storage.
  SmallVector<Value> arguments;
  /// The tiles from before the nest that it reads, and the results of the nest.
  /// Each argument here is for storage of the whole capacity.
  SetVector<unsigned> staged;
  /// The valid shape of each result.
  SmallVector<Indices> shapes;
  /// Besides this, no argument that is written may overlap another one.
  Value condition;
  SetVector<Value> written;
};

/// Nothing if `nest` is not of that kind. Either way, leaves unused index
/// arithmetic.
std::optional<MergedNest> mergeNest(Operation *nest);

} // namespace mlir::mask::tiles

#endif // MASK_LIB_TILES_MERGEDNEST_H
