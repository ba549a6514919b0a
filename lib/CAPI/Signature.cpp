#include "Signature.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

using namespace mlir;
using namespace mlir::mask;
using namespace mlir::mask::capi;
namespace json = llvm::json;

size_t Parameter::getNumWords() const {
  return kind == MlirMaskScalar ? llvm::divideCeil(elementBytes, 8)
                                : 3 + 2 * sizes.size();
}

/// 0 for a type that does not fill 1, 2, 4 or 8 bytes, or two such floats.
static int64_t getElementBytes(Type type) {
  if (auto complex = dyn_cast<ComplexType>(type))
    return isa<Float32Type, Float64Type>(complex.getElementType())
               ? 2 * getElementBytes(complex.getElementType())
               : 0;
  if (type.isIndex())
    return sizeof(int64_t);
  if (type.isInteger(1))
    return 1;
  unsigned bits = type.isIntOrFloat() ? type.getIntOrFloatBitWidth() : 0;
  return llvm::is_contained({8U, 16U, 32U, 64U}, bits) ? bits / 8 : 0;
}

static std::optional<Parameter> describe(Type type) {
  Parameter parameter;
  if (auto memref = dyn_cast<MemRefType>(type)) {
    if (!memref.isStrided() || memref.getMemorySpace())
      return std::nullopt;
    parameter.kind = MlirMaskMemRef;
    parameter.isDense = memref.getLayout().isIdentity();
    auto [strides, offset] = memref.getStridesAndOffset();
    parameter.strides.assign(strides.begin(), strides.end());
    parameter.offset = offset;
  } else if (isa<RankedTensorType>(type)) {
    parameter.kind = MlirMaskTensor;
  }
  if (parameter.kind != MlirMaskScalar) {
    parameter.sizes = cast<ShapedType>(type).getShape();
    type = getElementTypeOrSelf(type);
  }
  llvm::raw_string_ostream(parameter.element) << type;
  parameter.elementBytes = getElementBytes(type);
  if (parameter.elementBytes == 0)
    return std::nullopt;
  return parameter;
}

/// False only if each use of `memory`, and of its views, is seen to read.
static bool mayBeWritten(Value memory) {
  SetVector<Value> views;
  views.insert(memory);
  for (size_t next = 0; next < views.size(); ++next) {
    for (Operation *user : views[next].getUsers()) {
      auto effects = dyn_cast<MemoryEffectOpInterface>(user);
      if (!effects || user->hasTrait<OpTrait::IsTerminator>() ||
          effects.getEffectOnValue<MemoryEffects::Write>(views[next]) ||
          isa<memref::ExtractAlignedPointerAsIndexOp,
              bufferization::ToTensorOp>(user))
        return true;
      for (Value result : user->getResults())
        if (isa<BaseMemRefType>(result.getType()))
          views.insert(result);
    }
  }
  return false;
}

FailureOr<Signature> capi::getSignature(func::FuncOp function) {
  Signature signature;
  signature.name = json::fixUTF8(function.getName());
  llvm::raw_string_ostream(signature.type) << function.getFunctionType();
  for (auto [types, parameters] :
       {std::pair(function.getArgumentTypes(), &signature.arguments),
        std::pair(function.getResultTypes(), &signature.results)}) {
    for (Type type : types) {
      std::optional<Parameter> parameter = describe(type);
      if (!parameter)
        return function.emitOpError("is public, and so expects numbers of "
                                    "whole bytes or ranked arrays of them, "
                                    "but got ")
               << type;
      parameters->push_back(std::move(*parameter));
    }
  }
  for (auto [parameter, value] :
       llvm::zip_equal(signature.arguments, function.getArguments()))
    parameter.isWritten =
        parameter.kind == MlirMaskMemRef && mayBeWritten(value);
  return signature;
}

namespace mlir::mask::capi {
static json::Value toJSON(const Parameter &parameter) {
  return json::Object{
      {"kind", static_cast<int>(parameter.kind)},
      {"element", parameter.element},
      {"bytes", parameter.elementBytes},
      {"sizes", parameter.sizes},
      {"strides", parameter.strides},
      {"offset", parameter.offset},
      {"dense", parameter.isDense},
      {"written", parameter.isWritten},
  };
}

static bool fromJSON(const json::Value &value, Parameter &parameter,
                     json::Path path) {
  json::ObjectMapper fields(value, path);
  int kind = 0;
  if (!fields || !fields.map("kind", kind))
    return false;
  parameter.kind = static_cast<MlirMaskKind>(kind);
  return fields.map("element", parameter.element) &&
         fields.map("bytes", parameter.elementBytes) &&
         fields.map("sizes", parameter.sizes) &&
         fields.map("strides", parameter.strides) &&
         fields.map("offset", parameter.offset) &&
         fields.map("dense", parameter.isDense) &&
         fields.map("written", parameter.isWritten);
}
} // namespace mlir::mask::capi

json::Value capi::toJSON(const Signature &signature) {
  return json::Object{{"name", signature.name},
                      {"type", signature.type},
                      {"arguments", signature.arguments},
                      {"results", signature.results}};
}

bool capi::fromJSON(const json::Value &value, Signature &signature,
                    json::Path path) {
  json::ObjectMapper fields(value, path);
  return fields && fields.map("name", signature.name) &&
         fields.map("type", signature.type) &&
         fields.map("arguments", signature.arguments) &&
         fields.map("results", signature.results);
}
