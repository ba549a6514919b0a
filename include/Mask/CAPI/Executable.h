// Compiles a module for this machine, and calls its functions in this process.
// An executable and its functions may be used from several threads at once.

#ifndef MASK_CAPI_EXECUTABLE_H
#define MASK_CAPI_EXECUTABLE_H

#include "mlir-c/IR.h"

#ifdef __cplusplus
extern "C" {
#endif

// NOLINTBEGIN(modernize-use-using): this header is C.

/// Machine code. It does not depend on the context that it was compiled in.
typedef struct {
  void *ptr;
} MlirMaskExecutable;

/// A public function. It lives as long as its executable.
typedef struct {
  const void *ptr;
} MlirMaskFunction;

typedef enum { MlirMaskScalar, MlirMaskTensor, MlirMaskMemRef } MlirMaskKind;

/// The type of an argument or a result.
typedef struct {
  MlirMaskKind kind;
  /// As MLIR prints it, such as `f32`, `ui8` or `complex<f64>`.
  MlirStringRef element;
  intptr_t elementBytes, rank;
} MlirMaskParameter;

/// Elements in memory. A scalar has rank 0.
typedef struct {
  void *data;
  intptr_t rank;
  /// The strides count bytes.
  const int64_t *sizes, *strides;
} MlirMaskArray;

typedef struct {
  MlirMaskArray array;
  /// The argument whose memory a memref result shows, or -1.
  intptr_t argument;
  /// For `mlirMaskResultFree`.
  void *owner;
} MlirMaskResult;

typedef enum {
  MlirMaskSuccess,
  /// A rank or a size is not what the type says. Nothing has run.
  MlirMaskBadArgument,
  /// An assertion or a check of sizes failed. Memrefs may be half written.
  MlirMaskFailedAssertion,
  MlirMaskOutOfMemory,
} MlirMaskStatus;

// NOLINTEND(modernize-use-using)

/// Compiles `module`, which it changes, with the `options` of
/// `mask-lower-to-llvm`. The default CPU is this one. After an error, which
/// goes to the context's diagnostic handler, `ptr` is null.
MLIR_CAPI_EXPORTED MlirMaskExecutable mlirMaskCompile(MlirModule module,
                                                      MlirStringRef options);

/// What to store for `mlirMaskExecutableLoad`. It lives as long as
/// `executable`.
MLIR_CAPI_EXPORTED MlirStringRef
mlirMaskExecutableGetBytes(MlirMaskExecutable executable);

/// Copies `bytes`. If they are damaged, or need another machine, tells
/// `onError` why, and `ptr` is null.
MLIR_CAPI_EXPORTED MlirMaskExecutable mlirMaskExecutableLoad(
    MlirStringRef bytes, MlirStringCallback onError, void *userData);

/// No call may be running. Results stay valid.
MLIR_CAPI_EXPORTED void
mlirMaskExecutableDestroy(MlirMaskExecutable executable);

MLIR_CAPI_EXPORTED intptr_t
mlirMaskExecutableGetNumFunctions(MlirMaskExecutable executable);
MLIR_CAPI_EXPORTED MlirMaskFunction
mlirMaskExecutableGetFunction(MlirMaskExecutable executable, intptr_t index);
/// `ptr` is null if there is no public function of that name.
MLIR_CAPI_EXPORTED MlirMaskFunction
mlirMaskExecutableLookup(MlirMaskExecutable executable, MlirStringRef name);

MLIR_CAPI_EXPORTED MlirStringRef
mlirMaskFunctionGetName(MlirMaskFunction function);
/// As MLIR prints it.
MLIR_CAPI_EXPORTED MlirStringRef
mlirMaskFunctionGetType(MlirMaskFunction function);
MLIR_CAPI_EXPORTED intptr_t
mlirMaskFunctionGetNumArguments(MlirMaskFunction function);
MLIR_CAPI_EXPORTED intptr_t
mlirMaskFunctionGetNumResults(MlirMaskFunction function);
MLIR_CAPI_EXPORTED MlirMaskParameter
mlirMaskFunctionGetArgument(MlirMaskFunction function, intptr_t index);
MLIR_CAPI_EXPORTED MlirMaskParameter
mlirMaskFunctionGetResult(MlirMaskFunction function, intptr_t index);

/// Calls `function` on one array for each argument, which must hold elements
/// of its type. An array whose strides that type cannot take is copied, and a
/// memref is then copied back. A tensor is never changed. On success, the
/// caller frees each of `results`. Otherwise `onError` gets the message, and
/// there is nothing to free.
MLIR_CAPI_EXPORTED MlirMaskStatus mlirMaskFunctionCall(
    MlirMaskFunction function, const MlirMaskArray *arguments,
    MlirMaskResult *results, MlirStringCallback onError, void *userData);

/// Takes the `owner` of a result.
MLIR_CAPI_EXPORTED void mlirMaskResultFree(void *owner);

#ifdef __cplusplus
}
#endif

#endif // MASK_CAPI_EXECUTABLE_H
