#include "Mask/CAPI/Mask.h"

#include "Mask/IR/MaskDialect.h"
#include "Mask/Mask.h"
#include "mlir/CAPI/IR.h"
#include "mlir/CAPI/Registration.h"
#include "mlir/CAPI/Support.h"
#include "mlir/Parser/Parser.h"
#include "llvm/Support/SourceMgr.h"

using namespace mlir;
using mask::BufferType;
using mask::TileType;

MLIR_DEFINE_CAPI_DIALECT_REGISTRATION(Mask, mask, mask::MaskDialect)

void mlirMaskRegisterDialects(MlirDialectRegistry registry) {
  mask::registerDialects(*unwrap(registry));
}

void mlirMaskRegisterPasses() { mask::registerPasses(); }

void mlirMaskEnableRemarks(MlirContext context) {
  mask::enableRemarks(*unwrap(context));
}

MlirModule mlirMaskParseModule(MlirContext context, MlirStringRef source,
                               MlirStringRef name) {
  auto buffer = mask::alignSource(
      llvm::MemoryBuffer::getMemBufferCopy(unwrap(source), unwrap(name)));
  // The constants of bytecode stay in the buffer, and keep it alive.
  auto sources = std::make_shared<llvm::SourceMgr>();
  sources->AddNewSourceBuffer(std::move(buffer), llvm::SMLoc());
  return wrap(parseSourceFile<ModuleOp>(sources, unwrap(context)).release());
}

template <typename T, typename... Parameters>
static MlirType getChecked(Location loc, Parameters... parameters) {
  loc.getContext()->loadDialect<mask::MaskDialect>();
  return wrap(T::getChecked([&] { return emitError(loc); }, loc.getContext(),
                            parameters...));
}

MlirType mlirMaskTileTypeGetChecked(MlirLocation loc, intptr_t rank,
                                    const int64_t *capacity, MlirType element) {
  return getChecked<TileType>(unwrap(loc), ArrayRef(capacity, rank),
                              unwrap(element));
}

MlirType mlirMaskBufferTypeGetChecked(MlirLocation loc, intptr_t rank,
                                      const int64_t *capacity, MlirType element,
                                      MlirAttribute memorySpace) {
  return getChecked<BufferType>(unwrap(loc), ArrayRef(capacity, rank),
                                unwrap(element), unwrap(memorySpace));
}

bool mlirTypeIsAMaskTile(MlirType type) { return isa<TileType>(unwrap(type)); }

bool mlirTypeIsAMaskBuffer(MlirType type) {
  return isa<BufferType>(unwrap(type));
}

intptr_t mlirMaskTypeGetRank(MlirType type) {
  return mask::getShapeOf(unwrap(type)).size();
}

int64_t mlirMaskTypeGetCapacity(MlirType type, intptr_t dim) {
  return mask::getShapeOf(unwrap(type))[dim];
}

MlirType mlirMaskTypeGetElementType(MlirType type) {
  return wrap(mask::getElementTypeOf(unwrap(type)));
}

MlirAttribute mlirMaskBufferTypeGetMemorySpace(MlirType type) {
  return wrap(cast<BufferType>(unwrap(type)).getMemorySpace());
}
