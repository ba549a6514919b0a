// A linalg op as one scalar program of its loop indices: a statement, as the
// polyhedral model calls it. For a matmul, with the loops %i, %j and %k:
//
//   %a = memref.load %A[%i, %k]      %k has the coefficients [0, 0, 1]
//   %b = memref.load %B[%k, %j]      this access has the strides [0, 1, ?]
//   %p = arith.mulf %a, %b
//   %next = arith.addf %old, %p      the output %C[%i, %j] accumulates

#ifndef MASK_LIB_SCHEDULE_STATEMENT_H
#define MASK_LIB_SCHEDULE_STATEMENT_H

#include "Analysis/Reduction.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "llvm/Support/Error.h"

namespace mlir::mask {

/// How a value changes from one iteration of a loop to the next: by a constant,
/// which is 0 if it does not change, or in a way that is not known.
using Coefficient = std::optional<int64_t>;

/// One element of a memref or tensor.
struct Access {
  Value memory;
  SmallVector<Value> indices;
  /// If not null, the element may be touched only where this holds.
  Value guard;
  /// An operand's element exists even if some other loop never runs.
  bool isOperand = false;
  /// If set, the memory lies in panels along this loop `j`: one subscript is
  /// `j / panelWidth`, and the last is `j % panelWidth`.
  std::optional<unsigned> panelLoop = std::nullopt;
  int64_t panelWidth = 0;
};

struct Output : Access {
  /// The element's value before this iteration, and after it.
  BlockArgument old;
  Value next;
  /// A scalar that stands for the memory's first contents, if a fill is folded.
  Value initial;
  /// Whether several iterations update one element.
  bool accumulates = false;
  /// Set if it accumulates, and may do so in any order.
  std::optional<Reduction> reduction;
};

/// One side of a product, before any extension to the product's type.
struct Factor {
  Value value;
  bool isUnsigned = false;

  static Factor of(Value operand);
};

/// Whether the body of `op` loads from memory that the op writes. Its
/// iterations must then keep their order.
bool loadsOwnOutput(linalg::LinalgOp op);

/// The reads of operands are spelled out like any other load, and a branch that
/// holds a load is flattened into guards and selects. So a schedule sees one
/// kind of access, whatever the op's form.
class Statement {
public:
  /// Leaves `op` as it is. The error says why it cannot be vectorized.
  static llvm::Expected<std::unique_ptr<Statement>> build(linalg::LinalgOp op);

  unsigned getNumLoops() const { return limits.size(); }
  Value getIndex(unsigned loop) { return body.getArgument(loop); }
  /// The loop whose index is `value`.
  std::optional<unsigned> getLoop(Value value) const;
  bool isReduced(unsigned loop) const { return reduced[loop]; }
  bool hasReduction() const { return llvm::is_contained(reduced, true); }
  bool isReorderable() const;
  /// Whether a result's bits can depend on where the tiles of `loop` begin.
  bool seesTiles(unsigned loop) const;
  /// The multiplication, if all that the statement does is to add up products
  /// in any order. That is a `mask.contract`.
  Operation *getSummedProduct() const;
  bool contains(Value value) const { return coefficients.contains(value); }

  Coefficient getCoefficient(Value value, unsigned loop) const;
  bool varies(Value value, unsigned loop) const {
    return getCoefficient(value, loop) != 0;
  }
  bool varies(const Access &access, unsigned loop) const;
  /// The coefficient of the access's position in memory, in elements. For
  /// panels, that holds within one.
  Coefficient getStride(const Access &access, unsigned loop) const;
  /// Whether `value` is computed from the old value of an output that
  /// accumulates.
  bool isCarried(Value value) const { return carried.contains(value); }
  /// The values of the body that `op` or its regions use.
  SmallVector<Value> getInputs(Operation *op) const;
  /// The values that are not carried, but that carried ones are computed from.
  SmallVector<Value> getCarryInputs() const;

  mutable linalg::LinalgOp op;
  /// Its arguments are the loop indices, then the outputs' old values.
  mutable Block body;
  /// The access behind each value that is loaded.
  llvm::MapVector<Value, Access> loads;
  SmallVector<Output> outputs;
  /// If not null, an elementwise statement on the leading loops, which runs on
  /// each tile of the one output as soon as that tile is complete.
  Statement *epilogue = nullptr;
  /// An upper bound on each loop's size.
  SmallVector<int64_t> limits;

private:
  explicit Statement(linalg::LinalgOp op) : op(op) {}
  void spellOut();
  void findCoefficients();
  llvm::Error classifyOutputs();

  SmallVector<bool> reduced;
  DenseMap<Value, SmallVector<Coefficient>> coefficients;
  DenseSet<Value> carried;
};

} // namespace mlir::mask

#endif // MASK_LIB_SCHEDULE_STATEMENT_H
