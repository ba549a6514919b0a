// Expects any IR. If it casts between integers that differ only in their sign,
// as StableHLO does around its unsigned arguments, leaves all integers signless
// and no such cast. The ops between the casts say themselves how they take a
// sign, so no value changes.

#include "Mask/IR/MaskDialect.h"
#include "Mask/Transforms/Passes.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/AttrTypeSubElements.h"
#include "mlir/IR/DialectResourceBlobManager.h"

namespace mlir::mask {
#define GEN_PASS_DEF_DROPSIGNSPASS
#include "Mask/Transforms/Passes.h.inc"
} // namespace mlir::mask

using namespace mlir;

/// C widens a narrow unsigned integer with zeros, which only its type has said.
static void keepExtensions(FunctionOpInterface function) {
  auto isNarrow = [](Type type) {
    return type.isUnsignedInteger() && type.getIntOrFloatBitWidth() < 32;
  };
  StringRef name = LLVM::LLVMDialect::getZExtAttrName();
  UnitAttr unit = UnitAttr::get(function.getContext());
  if (function.isExternal()) {
    for (auto [index, type] : llvm::enumerate(function.getArgumentTypes()))
      if (isNarrow(type))
        function.setArgAttr(index, name, unit);
  } else if (function.getNumResults() == 1 &&
             isNarrow(function.getResultTypes()[0])) {
    function.setResultAttr(0, name, unit);
  }
}

/// Only a type or a constant's elements. Any other attribute with a sign is a
/// parameter of its op.
static Attribute convertAttribute(Attribute attribute,
                                  AttrTypeReplacer &signless) {
  if (auto type = dyn_cast<TypeAttr>(attribute))
    return TypeAttr::get(signless.replace(type.getValue()));
  if (auto dense = dyn_cast<DenseIntElementsAttr>(attribute))
    return dense.bitcast(signless.replace(dense.getElementType()));
  if (auto resource = dyn_cast<DenseResourceElementsAttr>(attribute))
    return DenseResourceElementsAttr::get(
        cast<ShapedType>(signless.replace(Type(resource.getType()))),
        resource.getRawHandle());
  return attribute;
}

namespace {
struct DropSigns : mask::impl::DropSignsPassBase<DropSigns> {
  void runOnOperation() override {
    AttrTypeReplacer signless;
    signless.addReplacement([](IntegerType type) -> Type {
      return IntegerType::get(type.getContext(), type.getWidth());
    });
    SmallVector<Operation *> casts;
    getOperation()->walk([&](Operation *op) {
      if (!isa<UnrealizedConversionCastOp, tensor::BitcastOp>(op) ||
          op->getNumOperands() != 1 || op->getNumResults() != 1)
        return;
      Type from = op->getOperand(0).getType(), to = op->getResult(0).getType();
      Type plainFrom = signless.replace(from), plainTo = signless.replace(to);
      if ((from != plainFrom || to != plainTo) &&
          (plainFrom == plainTo || isa<tensor::BitcastOp>(op)))
        casts.push_back(op);
    });
    if (casts.empty())
      return markAllAnalysesPreserved();

    getOperation()->walk([&](Operation *op) {
      if (auto function = dyn_cast<FunctionOpInterface>(op))
        keepExtensions(function);
      signless.replaceElementsIn(op, /*replaceAttrs=*/false,
                                 /*replaceLocs=*/false, /*replaceTypes=*/true);
      for (NamedAttribute named : op->getAttrDictionary())
        if (Attribute value = convertAttribute(named.getValue(), signless);
            value != named.getValue())
          op->setAttr(named.getName(), value);
    });
    for (Operation *op : casts)
      if (op->getOperand(0).getType() == op->getResult(0).getType())
        IRRewriter(op).replaceOp(op, op->getOperand(0));
  }
};
} // namespace
