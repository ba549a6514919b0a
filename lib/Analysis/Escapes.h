// How far a piece of storage can be reached. Every decision on where storage
// lives, and on when it is freed, asks this analysis.
//
//   %a = memref.alloc()          // Its aliases are %a, %v and %r.
//   %v = memref.subview %a ...
//   %r = scf.if %c { scf.yield %v } else { scf.yield %other }
//   use(%r)                      // Its last use.

#ifndef MASK_LIB_ANALYSIS_ESCAPES_H
#define MASK_LIB_ANALYSIS_ESCAPES_H

#include "mlir/Dialect/Bufferization/Transforms/BufferViewFlowAnalysis.h"

namespace mlir::mask {

class EscapeAnalysis {
public:
  using Values = BufferViewFlowAnalysis::ValueSetT;

  explicit EscapeAnalysis(Operation *root) : flow(root) {}

  /// Takes `results` of calls to be new storage. By default a call may return
  /// any of its operands.
  void assumeNew(const SetVector<Value> &results) { flow.remove(results); }

  /// The values that `memory` may come from, itself included.
  Values getOrigins(Value memory) const { return flow.resolveReverse(memory); }
  /// Whether `memory` may be storage of its own, and not only a view or a
  /// choice.
  bool mayBeStorage(Value memory) const {
    return flow.mayBeTerminalBuffer(memory);
  }

  /// Whether an alias of `memory` may be a result of its function.
  bool isReturned(Value memory) const;
  /// Whether an alias is in use once the block that defines `memory` has ended.
  bool leavesBlock(Value memory) const;
  /// Whether a loop may hand `memory` to an iteration that defines it again.
  bool isCarried(Value memory) const;
  /// Whether `memory` may be reached other than through its aliases: by a raw
  /// pointer, from other memory, or through what a call returns.
  bool isCaptured(Value memory) const;
  /// Whether a callee gets an alias.
  bool isPassedToCall(Value memory) const;
  /// The last op in the block of `memory` that needs it, other than a
  /// deallocation. Null if there is a use after `end`, an op of that block.
  Operation *findLastUse(Value memory, Operation *end) const;

private:
  Values getAliases(Value memory) const;
  bool hasUse(Value memory, function_ref<bool(OpOperand &)> isSought) const;

  BufferViewFlowAnalysis flow;
};

/// Erases the allocas under `root` that are only stored to, with their stores.
/// Upstream's `eraseDeadAllocAndStores` takes a call for a store.
void eraseUnreadStorage(Operation *root);

} // namespace mlir::mask

#endif // MASK_LIB_ANALYSIS_ESCAPES_H
