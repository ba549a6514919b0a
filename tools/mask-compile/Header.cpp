#include "Header.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/InterleavedRange.h"

using namespace mlir;

constexpr StringLiteral kPrefix = "_mlir_ciface_";

/// Empty if C has no such type. An element of an array needs no arithmetic, so
/// a 16-bit float is its bits there, which every compiler takes.
static std::string getScalarName(Type type, bool isElement) {
  if (type.isIndex())
    return "int64_t";
  if (type.isInteger(1))
    return "bool";
  if (auto integer = dyn_cast<IntegerType>(type);
      integer && llvm::is_contained({8U, 16U, 32U, 64U}, integer.getWidth()))
    return llvm::formatv("{0}int{1}_t", integer.isUnsigned() ? "u" : "",
                         integer.getWidth());
  if (isa<FloatType>(type) && type.getIntOrFloatBitWidth() == 8)
    return "uint8_t";
  if (isElement && type.isInteger() && type.getIntOrFloatBitWidth() < 8)
    return "uint8_t";
  if (type.isF16() || type.isBF16())
    return isElement ? "uint16_t" : type.isF16() ? "_Float16" : "__bf16";
  return type.isF32() ? "float" : type.isF64() ? "double" : "";
}

static bool isArray(Type type) {
  return isa<MemRefType, RankedTensorType>(type);
}

static bool hasCType(Type type) {
  return !getScalarName(isArray(type) ? cast<ShapedType>(type).getElementType()
                                      : type,
                        isArray(type))
              .empty();
}

static bool isCallable(func::FuncOp function) {
  return llvm::all_of(function.getArgumentTypes(), hasCType) &&
         llvm::all_of(function.getResultTypes(), hasCType);
}

static SmallVector<func::FuncOp> getPublicFunctions(ModuleOp module) {
  return llvm::filter_to_vector(
      module.getOps<func::FuncOp>(),
      [](func::FuncOp function) { return function.isPublic(); });
}

void mask::compile::requestCInterfaces(ModuleOp module) {
  SymbolTable symbols(module);
  for (func::FuncOp function : getPublicFunctions(module))
    if (isCallable(function) &&
        !symbols.lookup((kPrefix + function.getName()).str()))
      function->setAttr(LLVM::LLVMDialect::getEmitCWrapperAttrName(),
                        UnitAttr::get(module.getContext()));
}

namespace {
class HeaderWriter {
public:
  explicit HeaderWriter(raw_ostream &os) : os(os) {}
  void declare(func::FuncOp function);

private:
  /// Defines the type first, if it is a descriptor that is new.
  std::string getTypeName(Type type);

  raw_ostream &os;
  llvm::StringSet<> descriptors;
};
} // namespace

std::string HeaderWriter::getTypeName(Type type) {
  if (!isArray(type))
    return getScalarName(type, /*isElement=*/false);
  auto array = cast<ShapedType>(type);
  std::string name;
  llvm::raw_string_ostream(name)
      << "mask_" << array.getElementType() << "_" << array.getRank() << "d";
  if (!descriptors.insert(name).second)
    return name;
  // Another header may have defined it.
  os << llvm::formatv("\n#ifndef {0}\n#define {0}\ntypedef struct {{\n"
                      "  {1} *allocated, *data;\n  int64_t offset",
                      StringRef(name).upper(),
                      getScalarName(array.getElementType(), true));
  if (array.getRank() > 0)
    os << llvm::formatv(", sizes[{0}], strides[{0}]", array.getRank());
  os << ";\n} " << name << ";\n#endif\n";
  return name;
}

/// `name`, with the code of each byte in place of one that C does not allow.
static std::string toIdentifier(StringRef name) {
  std::string identifier;
  for (char letter : name)
    identifier += llvm::isAlnum(letter) || letter == '_'
                      ? std::string(1, letter)
                      : "_x" + llvm::toHex(StringRef(&letter, 1));
  return identifier;
}

void HeaderWriter::declare(func::FuncOp function) {
  std::string name = toIdentifier(function.getName());
  SmallVector<std::string> parameters;
  std::string result = "void";
  auto results = llvm::map_to_vector(
      function.getResultTypes(), [&](Type type) { return getTypeName(type); });
  if (results.size() > 1) {
    os << "\ntypedef struct {\n";
    for (auto [k, type] : llvm::enumerate(results))
      os << "  " << type << " result" << k << ";\n";
    os << "} mask_results_of_" << name << ";\n";
    parameters.push_back("mask_results_of_" + name + " *results");
  } else if (!results.empty() && isArray(function.getResultTypes()[0])) {
    parameters.push_back(results[0] + " *result");
  } else if (!results.empty()) {
    result = results[0];
  }
  for (auto [k, type] : llvm::enumerate(function.getArgumentTypes()))
    parameters.push_back(
        llvm::formatv(isArray(type) ? "const {0} *arg{1}" : "{0} arg{1}",
                      getTypeName(type), k));
  if (parameters.empty())
    parameters.push_back("void");

  os << "\n"
     << result << " " << kPrefix << name << "(" << llvm::interleaved(parameters)
     << ")";
  if (name != function.getName()) {
    os << " __asm__(\"" << kPrefix;
    for (unsigned char letter : function.getName())
      os << llvm::format("\\%03o", letter);
    os << "\")";
  }
  os << ";\n";
}

FailureOr<std::string> mask::compile::writeHeader(ModuleOp module) {
  std::string text;
  llvm::raw_string_ostream os(text);
  os << "/* Written by mask-compile. */\n#pragma once\n\n"
        "#include <stdbool.h>\n#include <stdint.h>\n\n"
        "#ifdef __cplusplus\nextern \"C\" {\n#endif\n";
  HeaderWriter writer(os);
  for (func::FuncOp function : getPublicFunctions(module)) {
    if (!isCallable(function))
      return function.emitOpError("expects types that a C header can state, "
                                  "but got ")
             << function.getFunctionType();
    writer.declare(function);
  }
  os << "\n#ifdef __cplusplus\n}\n#endif\n";
  return text;
}
