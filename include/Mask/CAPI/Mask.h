// Mask's C API. It adds to MLIR's own, in mlir-c/.

#ifndef MASK_CAPI_MASK_H
#define MASK_CAPI_MASK_H

#include "Mask/CAPI/Executable.h"
#include "mlir-c/IR.h"
#include "mlir-c/Pass.h"

#ifdef __cplusplus
extern "C" {
#endif

/// The mask dialect alone: enough to parse and build it, but not to lower it.
MLIR_DECLARE_CAPI_DIALECT_REGISTRATION(Mask, mask);

/// Adds the mask dialect, the upstream dialects that it lowers through, and
/// the interfaces that its passes need on them.
MLIR_CAPI_EXPORTED void mlirMaskRegisterDialects(MlirDialectRegistry registry);

/// Makes Mask's passes and pipelines known to `mlirOpPassManagerAddPipeline`.
MLIR_CAPI_EXPORTED void mlirMaskRegisterPasses(void);

/// Has the context's diagnostic handler get the remarks of Mask's passes.
MLIR_CAPI_EXPORTED void mlirMaskEnableRemarks(MlirContext context);

/// Parses text or bytecode that may lie at any address. Locations get `name` as
/// their file. After an error, the module is null.
MLIR_CAPI_EXPORTED MlirModule mlirMaskParseModule(MlirContext context,
                                                  MlirStringRef source,
                                                  MlirStringRef name);

/// `!mask.tile`. For an invalid one, reports at `loc` and returns a null type.
MLIR_CAPI_EXPORTED MlirType mlirMaskTileTypeGetChecked(MlirLocation loc,
                                                       intptr_t rank,
                                                       const int64_t *capacity,
                                                       MlirType element);

/// `!mask.buffer`, likewise. `memorySpace` may be null.
MLIR_CAPI_EXPORTED MlirType mlirMaskBufferTypeGetChecked(
    MlirLocation loc, intptr_t rank, const int64_t *capacity, MlirType element,
    MlirAttribute memorySpace);

MLIR_CAPI_EXPORTED bool mlirTypeIsAMaskTile(MlirType type);
MLIR_CAPI_EXPORTED bool mlirTypeIsAMaskBuffer(MlirType type);

/// These three take a tile type or a buffer type.
MLIR_CAPI_EXPORTED intptr_t mlirMaskTypeGetRank(MlirType type);
MLIR_CAPI_EXPORTED int64_t mlirMaskTypeGetCapacity(MlirType type, intptr_t dim);
MLIR_CAPI_EXPORTED MlirType mlirMaskTypeGetElementType(MlirType type);

/// Null in the default memory space.
MLIR_CAPI_EXPORTED MlirAttribute
mlirMaskBufferTypeGetMemorySpace(MlirType type);

#ifdef __cplusplus
}
#endif

#endif // MASK_CAPI_MASK_H
