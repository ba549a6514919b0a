// convert-mask-to-loops: expects any module, and leaves no mask op or type.
//
// Each op gets new storage for its result and never changes an operand's, so a
// tile can pass through control flow and calls by reference and still be a
// value. Nothing is optimized: this is the oracle for every other lowering.

#include "Lanes.h"

#include "Mask/Conversion/Passes.h"
#include "mlir/Dialect/ControlFlow/Transforms/StructuralTypeConversions.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Func/Transforms/FuncConversions.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/SCF/Transforms/Patterns.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace mlir::mask {
#define GEN_PASS_DEF_CONVERTMASKTOLOOPSPASS
#include "Mask/Conversion/Passes.h.inc"
} // namespace mlir::mask

using namespace mlir;
using namespace mlir::mask;
using namespace mlir::mask::reference;

static LogicalResult convertType(Type type, SmallVectorImpl<Type> &parts) {
  Type index = IndexType::get(type.getContext());
  if (auto tile = dyn_cast<TileType>(type)) {
    parts.push_back(MemRefType::get(tile.getShape(), tile.getElementType()));
    parts.append(tile.getRank(), index);
  } else if (auto buffer = dyn_cast<BufferType>(type)) {
    // Upstream cannot free memory in another space, so the storage has none.
    parts.push_back(
        MemRefType::get(buffer.getShape(), buffer.getElementType()));
    parts.push_back(MemRefType::get(buffer.getRank(), index));
  } else {
    parts.push_back(type);
  }
  return success();
}

static void lowerSelect(LaneBuilder &b, arith::SelectOp,
                        Operands<arith::SelectOp> in) {
  Values parts;
  for (auto [yes, no] : llvm::zip_equal(in.getTrueValue(), in.getFalseValue()))
    parts.push_back(
        arith::SelectOp::create(b, in.getCondition().front(), yes, no));
  b.replaceWithValues({parts});
}

namespace {

/// Converts a signature. Unlike upstream's pattern, this keeps the attributes
/// of each argument and result with it when an earlier one becomes several.
struct ConvertFunction : OpConversionPattern<func::FuncOp> {
  using OpConversionPattern::OpConversionPattern;

  LogicalResult
  matchAndRewrite(func::FuncOp op, OpAdaptor,
                  ConversionPatternRewriter &rewriter) const override {
    auto [inputs, inputAttrs] =
        expand(op.getArgumentTypes(), op.getArgAttrsAttr());
    auto [results, resultAttrs] =
        expand(op.getResultTypes(), op.getResAttrsAttr());
    if (failed(rewriter.convertRegionTypes(&op.getBody(), *typeConverter)))
      return failure();
    rewriter.startOpModification(op);
    op.setFunctionType(rewriter.getFunctionType(inputs, results));
    op.setAllArgAttrs(inputAttrs);
    op.setAllResultAttrs(resultAttrs);
    rewriter.finalizeOpModification(op);
    return success();
  }

  std::pair<SmallVector<Type>, SmallVector<Attribute>>
  expand(TypeRange types, ArrayAttr attrs) const {
    SmallVector<Type> newTypes;
    SmallVector<Attribute> newAttrs;
    for (auto [i, type] : llvm::enumerate(types)) {
      (void)convertType(type, newTypes);
      newAttrs.resize(newTypes.size(), attrs ? attrs[i] : Attribute());
    }
    return {newTypes, newAttrs};
  }
};

/// Converts an op that only hands on what its region yields, or such a yield.
template <typename Op>
struct ConvertPassThrough : OpConversionPattern<Op> {
  using OpConversionPattern<Op>::OpConversionPattern;

  LogicalResult
  matchAndRewrite(Op op, Operands<Op> operands,
                  ConversionPatternRewriter &rewriter) const override {
    SmallVector<ValueRange> results;
    SmallVector<Type> types;
    Values parts;
    for (ValueRange operand : operands.getOperands())
      llvm::append_range(parts, operand);
    for (Type type : op->getResultTypes())
      (void)convertType(type, types);
    Operation *converted =
        Op::create(rewriter, op.getLoc(), types, parts, op->getAttrs());
    for (auto [from, to] : llvm::zip(op->getRegions(), converted->getRegions()))
      rewriter.inlineRegionBefore(from, to, to.end());

    ValueRange rest = converted->getResults();
    for (Type type : op->getResultTypes()) {
      types.clear();
      (void)convertType(type, types);
      results.push_back(rest.take_front(types.size()));
      rest = rest.drop_front(types.size());
    }
    rewriter.replaceOpWithMultiple(op, results);
    return success();
  }
};

struct ConvertMaskToLoops
    : mask::impl::ConvertMaskToLoopsPassBase<ConvertMaskToLoops> {
  void runOnOperation() override {
    TypeConverter converter;
    converter.addConversion(convertType);

    ConversionTarget target(getContext());
    target.addIllegalDialect<MaskDialect>();
    target.addDynamicallyLegalOp<func::FuncOp>([&](func::FuncOp op) {
      return converter.isSignatureLegal(op.getFunctionType());
    });
    target.markUnknownOpDynamicallyLegal(
        [&](Operation *op) { return converter.isLegal(op); });

    RewritePatternSet patterns(&getContext());
    addAccessLowerings(patterns, converter);
    addComputeLowerings(patterns, converter);
    addInnerTiledLowering(patterns, converter);
    addShapeLowerings(patterns, converter);
    addLowering(patterns, converter, lowerSelect);
    patterns.add<ConvertFunction, ConvertPassThrough<scf::ExecuteRegionOp>,
                 ConvertPassThrough<memref::AllocaScopeOp>,
                 ConvertPassThrough<memref::AllocaScopeReturnOp>>(
        converter, &getContext());
    populateCallOpTypeConversionPattern(patterns, converter);
    populateReturnOpTypeConversionPattern(patterns, converter);
    scf::populateSCFStructuralTypeConversions(converter, patterns);
    cf::populateCFStructuralTypeConversions(converter, patterns);

    // Folding an op instead would put the folders inside the oracle.
    ConversionConfig config;
    config.foldingMode = DialectConversionFoldingMode::Never;
    if (failed(applyPartialConversion(getOperation(), target,
                                      std::move(patterns), config)))
      signalPassFailure();
  }
};

} // namespace
