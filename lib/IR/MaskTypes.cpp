// The tile and buffer types.

#include "Mask/IR/MaskDialect.h"

#include "Verification.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/DialectImplementation.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::mask;

#define GET_TYPEDEF_CLASSES
#include "Mask/IR/MaskTypes.cpp.inc"

void MaskDialect::registerTypes() {
  addTypes<
#define GET_TYPEDEF_LIST
#include "Mask/IR/MaskTypes.cpp.inc"
      >();
}

bool mask::isScalarType(Type type) {
  return type.isSignlessIntOrIndexOrFloat() && !type.isInteger(0);
}

ArrayRef<int64_t> mask::getShapeOf(Type type) {
  return TypeSwitch<Type, ArrayRef<int64_t>>(type)
      .Case<TileType, BufferType, ShapedType>(
          [](auto shaped) { return shaped.getShape(); })
      .Default(ArrayRef<int64_t>());
}

Type mask::getElementTypeOf(Type type) {
  return TypeSwitch<Type, Type>(type)
      .Case<TileType, BufferType, ShapedType>(
          [](auto shaped) { return shaped.getElementType(); })
      .Default(type);
}

VectorType mask::getVectorType(TileType type) {
  return VectorType::get(type.getShape(), type.getElementType());
}

MemRefType BufferType::getStorageType() const {
  return MemRefType::get(getShape(), getElementType(), AffineMap(),
                         getMemorySpace());
}

LogicalResult mask::verifyCapacity(function_ref<InFlightDiagnostic()> emitError,
                                   ArrayRef<int64_t> shape) {
  if (static_cast<int64_t>(shape.size()) > kMaxRank)
    return emitError() << "expects a rank of at most " << kMaxRank
                       << ", but got " << shape.size();
  int64_t elements = 1;
  for (int64_t size : shape) {
    if (ShapedType::isDynamic(size))
      return emitError() << "expects a static capacity, but got '?'";
    if (size <= 0)
      return emitError() << "expects a positive capacity, but got " << size;
    if (size > kMaxElements / elements)
      return emitError() << "expects a capacity of at most " << kMaxElements
                         << " elements, but got [" << shape << "]";
    elements *= size;
  }
  return success();
}

LogicalResult TileType::verify(function_ref<InFlightDiagnostic()> emitError,
                               ArrayRef<int64_t> shape, Type elementType) {
  if (!isScalarType(elementType))
    return emitError()
           << "expects signless integer, index or float elements, but got "
           << elementType;
  return verifyCapacity(emitError, shape);
}

LogicalResult BufferType::verify(function_ref<InFlightDiagnostic()> emitError,
                                 ArrayRef<int64_t> shape, Type elementType,
                                 Attribute memorySpace) {
  if (failed(TileType::verify(emitError, shape, elementType)))
    return failure();
  // A buffer becomes a memref, so it takes the same memory spaces.
  return success(MemRefType::getChecked(emitError, shape, elementType,
                                        AffineMap(), memorySpace) != nullptr);
}

/// Parses `<4x64xf32`, which both types start with.
static ParseResult parseCapacity(AsmParser &parser,
                                 SmallVectorImpl<int64_t> &shape,
                                 Type &elementType) {
  if (parser.parseLess())
    return failure();
  SMLoc loc = parser.getCurrentLocation();
  if (succeeded(parser.parseOptionalMinus()))
    return parser.emitError(loc,
                            "expects a positive capacity, but got a negative");
  return failure(parser.parseDimensionList(shape) ||
                 parser.parseType(elementType));
}

static void printCapacity(AsmPrinter &printer, ArrayRef<int64_t> shape,
                          Type elementType) {
  printer << '<';
  for (int64_t size : shape)
    printer << size << 'x';
  printer << elementType;
}

Type TileType::parse(AsmParser &parser) {
  SMLoc loc = parser.getCurrentLocation();
  SmallVector<int64_t> shape;
  Type elementType;
  if (parseCapacity(parser, shape, elementType) || parser.parseGreater())
    return {};
  return parser.getChecked<TileType>(loc, shape, elementType);
}

void TileType::print(AsmPrinter &printer) const {
  printCapacity(printer, getShape(), getElementType());
  printer << '>';
}

Type BufferType::parse(AsmParser &parser) {
  SMLoc loc = parser.getCurrentLocation();
  SmallVector<int64_t> shape;
  Type elementType;
  Attribute memorySpace;
  if (parseCapacity(parser, shape, elementType) ||
      (succeeded(parser.parseOptionalComma()) &&
       parser.parseAttribute(memorySpace)) ||
      parser.parseGreater())
    return {};
  return parser.getChecked<BufferType>(loc, shape, elementType, memorySpace);
}

void BufferType::print(AsmPrinter &printer) const {
  printCapacity(printer, getShape(), getElementType());
  if (Attribute space = getMemorySpace()) {
    printer << ", ";
    if (auto number = dyn_cast<IntegerAttr>(space);
        number && number.getType().isSignlessInteger(64))
      printer << number.getInt();
    else
      printer << space;
  }
  printer << '>';
}
