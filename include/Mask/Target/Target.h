// What the schedules need to know of the CPU that a module is compiled for.

#ifndef MASK_TARGET_TARGET_H
#define MASK_TARGET_TARGET_H

#include "Mask/Target/VectorBits.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Diagnostics.h"
#include "mlir/IR/Operation.h"
#include "llvm/TargetParser/Triple.h"

#include <memory>
#include <string>

namespace mlir::mask {

/// The module attribute that `--mask-set-target` writes: a dictionary of
/// `triple`, `cpu`, `features` and `vector_bits`.
static constexpr StringLiteral kTargetAttr = "mask.target";

/// A unit attribute on a `math.exp`: a promise that its operand is at most zero
/// or a NaN, as in a softmax, which allows a shorter sequence.
static constexpr StringLiteral kNonPositiveAttr = "mask.non_positive";

/// A target as a user names it. An empty or zero field takes its default.
struct TargetSpec {
  std::string triple;
  std::string cpu;
  std::string features;
  /// May be `kScalableBits`.
  int64_t vectorBits = 0;
};

/// A way to move one vector between registers and memory.
enum class AccessKind { Load, Store, MaskedLoad, MaskedStore, Gather, Scatter };

/// A handle that is cheap to get and to copy, and safe to share among threads.
class Target {
public:
  /// The target that `--mask-set-target` recorded on the module around `op`,
  /// or the baseline of the host's triple. Reports an invalid one.
  static FailureOr<Target> get(Operation *op);
  static FailureOr<Target> get(const TargetSpec &spec,
                               function_ref<InFlightDiagnostic()> emitError);

  /// The value of `kTargetAttr` that stands for this target.
  DictionaryAttr getAttr(MLIRContext *context) const;
  /// Has no defaults left and no `native`. Its features are those that differ
  /// from the CPU's own.
  const TargetSpec &getSpec() const;
  const llvm::Triple &getTriple() const;
  std::string getDataLayout() const;
  /// Takes LLVM's name without a sign, such as "avx512dq".
  bool hasFeature(StringRef name) const;
  /// Whether the hardware's vectors may be wider than `getVectorBits()`.
  bool hasScalableVectors() const;

  /// Whether the code should fill them, as `vector-bits=scalable` asks.
  bool usesScalableVectors() const;
  /// The bits that each unit of `vector.vscale` stands for.
  int64_t getBitsPerScale() const;

  /// The width of the vectors to use: for scalable ones, the least.
  int64_t getVectorBits() const;
  int64_t getNumVectorRegisters() const;
  /// How many elements fill one vector. An `i1` counts as a byte.
  int64_t getLanes(Type element) const;
  /// One core's share of the data cache at level 1, 2 or 3.
  int64_t getCacheBytes(int level) const;
  bool hasFusedMultiplyAdd() const;
  /// Whether it computes with vectors of `f16`, and does not just convert them.
  bool hasHalfArithmetic() const;
  /// Whether one instruction gives `arith.maximumf`, NaN and -0 included.
  bool hasIEEEMaximum() const;

  /// Whether the hardware does the access itself, without a branch per lane.
  bool isNative(AccessKind kind, VectorType type) const;
  /// Reciprocal throughput, where a plain load of one register is 1.
  double getCost(AccessKind kind, VectorType type) const;
  /// The same for a gather or scatter by scalar accesses, without branches.
  double getLaneByLaneCost(VectorType type) const;

private:
  struct Impl;
  std::shared_ptr<const Impl> impl;
};

} // namespace mlir::mask

#endif // MASK_TARGET_TARGET_H
