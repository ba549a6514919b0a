// What the schedules need to know of the CPU that a module is compiled for.

#ifndef MASK_TARGET_TARGET_H
#define MASK_TARGET_TARGET_H

#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Operation.h"

#include <memory>

namespace mlir::mask {

/// A way to move one vector between registers and memory.
enum class AccessKind { Load, Store, MaskedLoad, MaskedStore, Gather, Scatter };

class Target {
public:
  /// The target that `--mask-set-target` recorded on the module around `op`,
  /// or the baseline of the host's triple. Reports an invalid one.
  static FailureOr<Target> get(Operation *op);

  /// The width of the vectors to use.
  int64_t getVectorBits() const;
  int64_t getNumVectorRegisters() const;
  /// How many elements fill one vector. An `i1` counts as a byte.
  int64_t getLanes(Type element) const;
  bool hasFusedMultiplyAdd() const;
  /// Whether one instruction gives `arith.maximumf`, NaN and -0 included.
  bool hasIEEEMaximum() const;

  /// Whether the hardware does the access itself, without a branch per lane.
  bool isNative(AccessKind kind, VectorType type) const;
  /// Reciprocal throughput, where a plain load of one register is 1.
  double getCost(AccessKind kind, VectorType type) const;

private:
  struct Impl;
  std::shared_ptr<const Impl> impl;
};

} // namespace mlir::mask

#endif // MASK_TARGET_TARGET_H
