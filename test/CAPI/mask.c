// RUN: %{build}/test/mask-capi-test 2>&1 | FileCheck %s

#include "Mask/CAPI/Mask.h"
#include "mlir-c/BuiltinAttributes.h"
#include "mlir-c/BuiltinTypes.h"

#include <inttypes.h>
#include <stdio.h>

static void print(MlirStringRef text, void *unused) {
  fwrite(text.data, 1, text.length, stderr);
}

static void describe(MlirType type) {
  mlirTypePrint(type, print, NULL);
  fprintf(stderr, " tile=%d buffer=%d rank=%" PRIdPTR " last=%" PRId64 " ",
          mlirTypeIsAMaskTile(type), mlirTypeIsAMaskBuffer(type),
          mlirMaskTypeGetRank(type),
          mlirMaskTypeGetCapacity(type, mlirMaskTypeGetRank(type) - 1));
  mlirTypeDump(mlirMaskTypeGetElementType(type));
}

static void testTypes(MlirContext context) {
  MlirLocation loc = mlirLocationUnknownGet(context);
  MlirType f32 = mlirF32TypeGet(context);
  const int64_t capacity[] = {4, 64, -1};

  // CHECK: !mask.tile<4x64xf32> tile=1 buffer=0 rank=2 last=64 f32
  describe(mlirMaskTileTypeGetChecked(loc, 2, capacity, f32));

  // CHECK: !mask.buffer<4xf32, 3{{.*}}> tile=0 buffer=1 rank=1 last=4 f32
  // CHECK-NEXT: 3 : i64
  MlirAttribute space = mlirIntegerAttrGet(mlirIntegerTypeGet(context, 64), 3);
  MlirType buffer = mlirMaskBufferTypeGetChecked(loc, 1, capacity, f32, space);
  describe(buffer);
  mlirAttributeDump(mlirMaskBufferTypeGetMemorySpace(buffer));

  // CHECK: error:
  // CHECK: null=1
  MlirType invalid = mlirMaskTileTypeGetChecked(loc, 3, capacity, f32);
  fprintf(stderr, "null=%d\n", mlirTypeIsNull(invalid));
}

// CHECK: llvm.func @negate
// CHECK: llvm.fneg
static bool testPipeline(MlirContext context) {
  const char *source =
      "func.func @negate(%x: memref<?xf32>) {\n"
      "  linalg.negf ins(%x : memref<?xf32>) outs(%x : memref<?xf32>)\n"
      "  return\n"
      "}";
  MlirModule module =
      mlirModuleCreateParse(context, mlirStringRefCreateFromCString(source));
  MlirOperation root = mlirModuleGetOperation(module);
  MlirPassManager pm = mlirPassManagerCreate(context);
  bool ok =
      mlirLogicalResultIsSuccess(mlirOpPassManagerAddPipeline(
          mlirPassManagerGetAsOpPassManager(pm),
          mlirStringRefCreateFromCString("mask-lower-to-llvm{strategy=mask}"),
          print, NULL)) &&
      mlirLogicalResultIsSuccess(mlirPassManagerRunOnOp(pm, root));
  mlirOperationDump(root);
  mlirPassManagerDestroy(pm);
  mlirModuleDestroy(module);
  return ok;
}

// CHECK: absent=1
// CHECK-NEXT: status 0: 1 x -1 -3 -5
// CHECK-NEXT: argument 0 of @negate must have rank 1, but has rank 0
// CHECK-SAME: status 1
static void testCall(MlirContext context) {
  const char *source = "func.func @negate(%x: tensor<?xf32>) -> tensor<?xf32> {"
                       "  %r = arith.negf %x : tensor<?xf32>"
                       "  return %r : tensor<?xf32>"
                       "}";
  MlirModule module =
      mlirModuleCreateParse(context, mlirStringRefCreateFromCString(source));
  MlirMaskExecutable compiled =
      mlirMaskCompile(module, mlirStringRefCreateFromCString("strategy=peel"));
  mlirModuleDestroy(module);
  MlirMaskExecutable loaded =
      mlirMaskExecutableLoad(mlirMaskExecutableGetBytes(compiled), print, NULL);
  mlirMaskExecutableDestroy(compiled);
  MlirMaskFunction negate = mlirMaskExecutableLookup(
      loaded, mlirStringRefCreateFromCString("negate"));
  fprintf(stderr, "absent=%d\n",
          !mlirMaskExecutableLookup(loaded, mlirStringRefCreate("", 0)).ptr);

  float x[] = {1, 2, 3, 4, 5};
  int64_t size = 3, stride = 2 * sizeof(float);
  MlirMaskArray argument = {x, 1, &size, &stride};
  MlirMaskResult result;
  int status = mlirMaskFunctionCall(negate, &argument, &result, print, NULL);
  const float *y = result.array.data;
  fprintf(stderr, "status %d: %" PRIdPTR " x %g %g %g\n", status,
          result.array.rank, y[0], y[1], y[2]);
  mlirMaskResultFree(result.owner);

  argument.rank = 0;
  status = mlirMaskFunctionCall(negate, &argument, &result, print, NULL);
  fprintf(stderr, " status %d\n", status);
  mlirMaskExecutableDestroy(loaded);
}

int main(void) {
  mlirMaskRegisterPasses();
  MlirDialectRegistry registry = mlirDialectRegistryCreate();
  mlirMaskRegisterDialects(registry);
  MlirContext context = mlirContextCreateWithRegistry(registry, false);
  mlirDialectRegistryDestroy(registry);

  testTypes(context);
  bool ok = testPipeline(context);
  testCall(context);
  // CHECK: dialect mask
  MlirStringRef name =
      mlirDialectHandleGetNamespace(mlirGetDialectHandle__mask__());
  fprintf(stderr, "dialect %.*s\n", (int)name.length, name.data);
  mlirContextDestroy(context);
  return ok ? 0 : 1;
}
