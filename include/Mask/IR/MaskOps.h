// The ops of the mask dialect, with everything that they need.

#ifndef MASK_IR_MASKOPS_H
#define MASK_IR_MASKOPS_H

#include "Mask/IR/MaskDialect.h"
#include "Mask/IR/Strategy.h"
#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/OpDefinition.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/IR/SymbolTable.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "mlir/Interfaces/DestinationStyleOpInterface.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "mlir/Interfaces/ViewLikeInterface.h"
#include "llvm/ADT/Sequence.h"

#include "Mask/IR/InnerTileKind.h.inc"
#include "Mask/IR/MaskInterfaces.h.inc"

#define GET_ATTRDEF_CLASSES
#include "Mask/IR/MaskAttrs.h.inc"

#define GET_OP_CLASSES
#include "Mask/IR/MaskOps.h.inc"

#endif // MASK_IR_MASKOPS_H
