// What several ops of the mask dialect have in common.

#ifndef MASK_IR_MASKINTERFACES_TD
#define MASK_IR_MASKINTERFACES_TD

include "mlir/IR/OpBase.td"

def Mask_MaskableOpInterface : OpInterface<"MaskableOpInterface"> {
  let cppNamespace = "::mlir::mask";
  let description = [{
    An op that takes an extra mask: an `i1` tile that switches off some of its
    valid lanes. A mask of lower rank names the dimensions that it spans, and
    is repeated along the others.
  }];
  let methods = [
    InterfaceMethod<"The tile whose lanes the mask selects.",
                    "::mlir::mask::TileType", "getTileType">,
    InterfaceMethod<"The extra mask, or null.",
                    "::mlir::Value", "getExtraMask", (ins), "",
                    "return $_op.getMask();">,
    InterfaceMethod<"The dimensions of the tile that the mask spans.",
                    "::llvm::SmallVector<int64_t>", "getMaskedDims", (ins), "", [{
      if (auto dims = $_op.getMaskDims())
        return ::llvm::to_vector(*dims);
      return ::llvm::to_vector(
          ::llvm::seq<int64_t>($_op.getTileType().getRank()));
    }]>,
    InterfaceMethod<[{
        Replaces the mask, or removes it if `mask` is null. `dims` matters
        only for a mask of lower rank.
      }], "void", "setExtraMask",
      (ins "::mlir::Value":$mask, "::llvm::ArrayRef<int64_t>":$dims), "", [{
      $_op.getMaskMutable().clear();
      $_op.removeMaskDimsAttr();
      if (!mask)
        return;
      $_op.getMaskMutable().assign(mask);
      if (::llvm::cast<::mlir::mask::TileType>(mask.getType()).getRank() !=
          $_op.getTileType().getRank())
        $_op.setMaskDims(dims);
    }]>,
  ];
  let extraSharedClassDeclaration = [{
    void setExtraMask(::mlir::Value mask) { setExtraMask(mask, {}); }
  }];
}

def Mask_AccessOpInterface : OpInterface<"AccessOpInterface"> {
  let cppNamespace = "::mlir::mask";
  let description = [{
    An op that moves a tile from or to a box of a memref, tensor or buffer.
  }];
  let methods = [
    InterfaceMethod<"The operand that is read or written.",
                    "::mlir::OpOperand &", "getMemoryMutable">,
    InterfaceMethod<"The memref, tensor or buffer.",
                    "::mlir::Value", "getMemory", (ins), "",
                    "return $_op.getMemoryMutable().get();">,
    InterfaceMethod<"The tile that is moved.",
                    "::mlir::mask::TileType", "getTileType">,
    InterfaceMethod<"One offset for each dimension of the memory.",
                    "::mlir::OperandRange", "getOffsets">,
    InterfaceMethod<"No sizes, or one for each dimension of the tile.",
                    "::mlir::OperandRange", "getSizes">,
    InterfaceMethod<"The offsets, to be changed.",
                    "::mlir::MutableOperandRange", "getOffsetsMutable">,
    InterfaceMethod<"The sizes, to be changed.",
                    "::mlir::MutableOperandRange", "getSizesMutable">,
    InterfaceMethod<"The dimension of the memory for each one of the tile.",
                    "::llvm::SmallVector<int64_t>", "getSpannedDims", (ins), "", [{
      if (auto dims = $_op.getDims())
        return ::llvm::to_vector(*dims);
      int64_t rank = $_op.getOffsets().size();
      return ::llvm::to_vector(
          ::llvm::seq<int64_t>(rank - $_op.getTileType().getRank(), rank));
    }]>,
    InterfaceMethod<"Whether every active lane is promised to be inside.",
                    "bool", "getInBounds">,
    InterfaceMethod<"Makes or withdraws that promise.",
                    "void", "setInBounds", (ins "bool":$inBounds)>,
  ];
}

#endif // MASK_IR_MASKINTERFACES_TD
