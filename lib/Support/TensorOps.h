// Finds, builds and simplifies the linalg and tensor ops that passes rewrite.

#ifndef MASK_LIB_SUPPORT_TENSOROPS_H
#define MASK_LIB_SUPPORT_TENSOROPS_H

#include "NarrowFloats.h"

#include "Mask/IR/MaskOps.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/PatternMatch.h"

namespace mlir::mask {

/// On a linalg op: how its loops are tiled and ordered. See docs/schedules.md.
constexpr StringLiteral kScheduleAttr = "mask.schedule";

/// The ops of type `OpT` under `root`, producers first.
template <typename OpT>
SmallVector<OpT> collectOps(Operation *root) {
  SmallVector<OpT> ops;
  root->walk([&](OpT op) { ops.push_back(op); });
  return ops;
}

/// Applies `patterns` under `root` until nothing changes, folds, erases dead
/// ops, and takes the size of each tensor from where that size was chosen, so
/// that no op is kept alive for its shape. Vector ops are left alone: MLIR 22
/// folds masked transfers on tensors as if they had no mask.
void simplifyTensorOps(Operation *root, RewritePatternSet patterns);
void simplifyTensorOps(Operation *root);

/// Takes each size from where it was chosen, and leaves all other ops alone.
void resolveSizes(Operation *root);

/// Whether `op` is an `arith` or `math` op that works on each element of ranked
/// tensors.
bool isElementwiseOnTensors(Operation *op);

/// Replaces a named op by a generic with the same body and `mask` attributes.
linalg::GenericOp generalize(RewriterBase &rewriter, linalg::LinalgOp op);

/// A `tensor.empty` with the shape of `like`, whose type it has unless
/// `element` is given.
Value createEmptyLike(OpBuilder &builder, Location loc, Value like,
                      Type element = {});

/// A `tensor.empty` that can replace the result of `op`, whose shape must be
/// reifiable.
Value createEmptyFor(OpBuilder &builder, Operation *op);

/// Turns a reshape of a `tensor.empty` into one of the new shape. Upstream's
/// set of such folds also shrinks the storage under a slice, which would make a
/// static temporary dynamic.
void populateReshapedEmptyPatterns(RewritePatternSet &patterns);

/// Replaces each `tensor.collapse_shape` of a tensor with a static size of 0.
/// Upstream would bufferize it to a type that its own verifier rejects.
void removeCollapsesOfNothing(Operation *root);

/// Whether every loop of `op` is parallel and `init` has one element for each
/// iteration.
bool writesEachElementOnce(linalg::LinalgOp op, OpOperand &init);

/// Tells whether what an op reads from tensors can be read later instead. It
/// always can, unless `bufferization.to_tensor` lets a write change a tensor.
struct LateReads {
  explicit LateReads(Operation *root)
      : viewsMemory(!collectOps<bufferization::ToTensorOp>(root).empty()) {}

  bool canMove(Operation *reader, Operation *to) const;

  bool viewsMemory;
};

/// The discardable attributes of the mask dialect on `op`.
SmallVector<NamedAttribute> getMaskAttrs(Operation *op);
void copyMaskAttrs(Operation *from, Operation *to);

} // namespace mlir::mask

#endif // MASK_LIB_SUPPORT_TENSOROPS_H
