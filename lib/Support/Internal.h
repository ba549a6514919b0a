// Functions that Mask adds to a module.

#ifndef MASK_LIB_SUPPORT_INTERNAL_H
#define MASK_LIB_SUPPORT_INTERNAL_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

namespace mlir::mask {

/// On a function that seldom runs, and so affords less code.
constexpr StringLiteral kRareAttr = "mask.rare";

/// Keeps `function` out of an object's symbols, and out of its callers. LLVM
/// would inline one that has one call, and its time grows faster than the size
/// of a function.
inline void makeInternal(func::FuncOp function) {
  Builder b(function.getContext());
  function.setPrivate();
  function.setNoInline(true);
  // Upstream's conversion drops `no_inline`.
  function->setAttr("passthrough", b.getStrArrayAttr({"noinline"}));
  function->setAttr("llvm.linkage",
                    b.getAttr<LLVM::LinkageAttr>(LLVM::Linkage::Internal));
}

} // namespace mlir::mask

#endif // MASK_LIB_SUPPORT_INTERNAL_H
