// A piece is skipped if its weights are all zero and its values all finite, so
// a NaN or an infinity under a mask still shows. The pieces do not depend on
// the data, and so neither do the bits of a sum.

#include "SkipZeros.h"

#include "Target/Thresholds.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::mask;

/// Whether zero times anything finite adds nothing in the body of `op`.
static bool isPlainProduct(linalg::GenericOp op) {
  auto keepsZero = [&](Operation &each) {
    return isa<arith::MulFOp, arith::AddFOp, arith::ExtFOp>(each) ||
           (isa<arith::TruncFOp>(each) &&
            each.getOperand(0) == op.getBody()->getArgument(0));
  };
  return op.getNumLoops() == 3 && linalg::isaContractionOpInterface(op) &&
         llvm::all_of(op.getBody()->without_terminator(), keepsZero);
}

/// The part of `matrix` with `size` indices of `dim`, from `begin` on.
static Value getPiece(ImplicitLocOpBuilder &b, Value matrix, unsigned dim,
                      Value begin, Value size) {
  SmallVector<OpFoldResult> offsets(2, b.getIndexAttr(0));
  SmallVector<OpFoldResult> sizes =
      memref::getMixedSizes(b, b.getLoc(), matrix);
  offsets[dim] = begin;
  sizes[dim] = size;
  return memref::SubViewOp::create(
      b, matrix, offsets, sizes,
      SmallVector<OpFoldResult>(2, b.getIndexAttr(1)));
}

using ElementTest = function_ref<Value(ImplicitLocOpBuilder &, Value)>;

/// Sets `flag`, a memref of one `i1`, if an element of `matrix` passes `test`.
static void findAny(ImplicitLocOpBuilder &b, Value matrix, Value flag,
                    ElementTest test) {
  linalg::ReduceOp::create(
      b, matrix, flag, ArrayRef<int64_t>{0, 1},
      [&](OpBuilder &builder, Location loc, ValueRange both) {
        ImplicitLocOpBuilder inner(loc, builder);
        Value any = arith::OrIOp::create(inner, test(inner, both[0]), both[1]);
        linalg::YieldOp::create(inner, any);
      });
}

static Value isNotZero(ImplicitLocOpBuilder &b, Value element) {
  return arith::CmpFOp::create(
      b, arith::CmpFPredicate::UNE, element,
      arith::ConstantOp::create(b, b.getZeroAttr(element.getType())));
}

static Value isNotFinite(ImplicitLocOpBuilder &b, Value element) {
  return isNotZero(b, arith::SubFOp::create(b, element, element));
}

/// Whether the product of two pieces may be other than zero. Without a mask,
/// one weight answers that.
static Value mayMatter(ImplicitLocOpBuilder &b, Value weights, Value values) {
  Value zero = arith::ConstantIndexOp::create(b, 0);
  Value first =
      isNotZero(b, memref::LoadOp::create(b, weights, ValueRange{zero, zero}));
  auto branch = scf::IfOp::create(b, b.getI1Type(), first,
                                  /*withElseRegion=*/true);
  OpBuilder::InsertionGuard restore(b);
  b.setInsertionPointToStart(branch.thenBlock());
  scf::YieldOp::create(b, first);
  b.setInsertionPointToStart(branch.elseBlock());
  Value flag = memref::AllocaOp::create(b, MemRefType::get({}, b.getI1Type()));
  memref::StoreOp::create(b, first, flag);
  findAny(b, weights, flag, isNotZero);
  findAny(b, values, flag, isNotFinite);
  scf::YieldOp::create(b, memref::LoadOp::create(b, flag).getResult());
  return branch.getResult(0);
}

void mask::skipZeros(linalg::GenericOp op, Value weights) {
  if (!isPlainProduct(op) || op.getInputs()[0] != weights)
    return;
  ImplicitLocOpBuilder b(op.getLoc(), op);
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  AffineExpr row = b.getAffineDimExpr(0);
  AffineExpr depth = b.getAffineDimExpr(2);
  std::optional<unsigned> dim = maps[1].getResultPosition(depth);
  int64_t length = op.getStaticLoopRanges()[2];
  if (!llvm::equal(maps[0].getResults(), ArrayRef{row, depth}) || !dim ||
      maps[1].getNumResults() != 2 || maps[2].isFunctionOfDim(2) ||
      (ShapedType::isStatic(length) && length <= 2 * kSkippedDepth))
    return;

  Value end = b.createOrFold<memref::DimOp>(weights, 1);
  auto pieces =
      scf::ForOp::create(b, arith::ConstantIndexOp::create(b, 0), end,
                         arith::ConstantIndexOp::create(b, kSkippedDepth));
  b.setInsertionPointToStart(pieces.getBody());
  Value begin = pieces.getInductionVar();
  Value size = affine::AffineMinOp::create(
      b,
      AffineMap::get(2, 0,
                     {b.getAffineDimExpr(0) - b.getAffineDimExpr(1),
                      b.getAffineConstantExpr(kSkippedDepth)},
                     b.getContext()),
      ValueRange{end, begin});
  weights = getPiece(b, weights, 1, begin, size);
  Value values = getPiece(b, op.getInputs()[1], *dim, begin, size);
  op.getInputsMutable().assign({weights, values});
  op->moveBefore(scf::IfOp::create(b, mayMatter(b, weights, values),
                                   /*withElseRegion=*/false)
                     .thenYield());
}
