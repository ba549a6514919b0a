// The mask dialect and its types.

#ifndef MASK_IR_MASKBASE_TD
#define MASK_IR_MASKBASE_TD

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/BuiltinTypeInterfaces.td"
include "mlir/IR/OpAsmInterface.td"
include "mlir/IR/OpBase.td"
include "mlir/Interfaces/ControlFlowInterfaces.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Mask_Dialect : Dialect {
  let name = "mask";
  let cppNamespace = "::mlir::mask";
  let summary = "Tiles with a static capacity and a run-time valid shape";
  let dependentDialects = ["::mlir::arith::ArithDialect"];
  let useDefaultTypePrinterParser = 1;
}

class Mask_Op<string mnemonic, list<Trait> traits = []>
    : Op<Mask_Dialect, mnemonic, traits>;

def Mask_Tile : TypeDef<Mask_Dialect, "Tile"> {
  let mnemonic = "tile";
  let summary = "tile";
  let parameters = (ins ArrayRefParameter<"int64_t">:$shape,
                        "::mlir::Type":$elementType);
  let builders = [TypeBuilderWithInferredContext<
      (ins "::llvm::ArrayRef<int64_t>":$shape, "::mlir::Type":$elementType),
      "return $_get(elementType.getContext(), shape, elementType);">];
  let hasCustomAssemblyFormat = 1;
  let extraClassDeclaration = [{
    int64_t getRank() const { return getShape().size(); }
    int64_t getNumElements() const {
      return ::mlir::ShapedType::getNumElements(getShape());
    }
    /// A tile of the same capacity with other elements.
    TileType clone(::mlir::Type element) const {
      return get(getShape(), element);
    }
  }];
}

#endif // MASK_IR_MASKBASE_TD
