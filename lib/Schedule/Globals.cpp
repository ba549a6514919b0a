#include "Globals.h"

#include "Analysis/Aliasing.h"
#include "Target/Thresholds.h"

using namespace mlir;
using namespace mlir::mask;

memref::GlobalOp ConstantGlobals::find(Value memory) const {
  if (!isa<MemRefType>(memory.getType()))
    return nullptr;
  while (isa_and_present<memref::SubViewOp, memref::CollapseShapeOp,
                         memref::ExpandShapeOp, memref::TransposeOp,
                         memref::CastOp>(memory.getDefiningOp()))
    memory = memory.getDefiningOp()->getOperand(0);
  auto get = memory.getDefiningOp<memref::GetGlobalOp>();
  auto global = get ? symbols.lookup<memref::GlobalOp>(get.getName()) : nullptr;
  return global && global.getConstant() && !global.getType().getMemorySpace() &&
                 global.getType().getLayout().isIdentity()
             ? global
             : nullptr;
}

std::optional<ConstantView> ConstantGlobals::view(Value memory) const {
  memref::GlobalOp global = find(memory);
  if (!global)
    return std::nullopt;
  auto type = cast<MemRefType>(memory.getType());
  auto [strides, offset] = type.getStridesAndOffset();
  return ConstantView::get(global.getInitialValueAttr(), offset,
                           type.getShape(), strides);
}

Value ConstantGlobals::create(ImplicitLocOpBuilder &b, Value original,
                              StringRef suffix, MemRefType type,
                              ArrayRef<char> bytes) {
  // LLVM would make a constant of its own of each row, so the global is flat.
  int64_t count = type.getNumElements();
  auto value = DenseElementsAttr::getFromRawBuffer(
      RankedTensorType::get({count}, type.getElementType()), bytes);
  memref::GlobalOp source = find(original);
  originals.insert(source);
  memref::GlobalOp &global = made[value];
  if (!global) {
    OpBuilder detached(b.getContext());
    global = memref::GlobalOp::create(
        detached, source.getLoc(), (source.getName() + suffix).str(),
        b.getStringAttr("private"),
        MemRefType::get({count}, type.getElementType()), value,
        /*constant=*/true, b.getI64IntegerAttr(kStorageAlignment));
    symbols.insert(global, source->getIterator());
  }
  auto flat =
      memref::GetGlobalOp::create(b, global.getType(), global.getName());
  flat->setAttr(kConstantAttr, b.getUnitAttr());
  return b.createOrFold<memref::ExpandShapeOp>(
      type.getShape(), flat,
      ReassociationIndices(to_vector(llvm::seq(type.getRank()))));
}

void ConstantGlobals::eraseUnused() {
  if (originals.empty())
    return;
  SymbolTableCollection tables;
  SymbolUserMap users(tables, module);
  for (Operation *global : originals)
    if (cast<memref::GlobalOp>(global).isPrivate() && users.useEmpty(global))
      symbols.erase(global);
  originals.clear();
}

void mask::eraseViews(Value memory) {
  while (memory && memory.use_empty()) {
    Operation *view = memory.getDefiningOp();
    memory = view->getNumOperands() > 0 ? view->getOperand(0) : nullptr;
    view->erase();
  }
}
