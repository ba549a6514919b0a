// The textual form of the ops, and the generated code that calls into it.

#include "Mask/IR/MaskOps.h"

#include "Dims.h"
#include "Verification.h"
#include "mlir/IR/Builders.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace mlir;
using namespace mlir::mask;

using Operand = OpAsmParser::UnresolvedOperand;

//===----------------------------------------------------------------------===//
// Inferred types
//===----------------------------------------------------------------------===//

/// The type of an extra mask along `dims` of `tile`, or null after an error.
static Type inferMaskType(OpAsmParser &parser, SMLoc loc, TileType tile,
                          DenseI64ArrayAttr dims) {
  Type bit = parser.getBuilder().getI1Type();
  if (!dims)
    return tile.clone(bit);
  if (isDimList(dims, tile.getRank()))
    return TileType::get(selectDims(tile.getShape(), dims), bit);
  parser.emitError(loc, "expects mask_dims to be strictly increasing and in ")
      << "[0, " << tile.getRank() << "), but got [" << dims.asArrayRef() << "]";
  return {};
}

static ParseResult parseMaskedType(OpAsmParser &parser, Type &type,
                                   std::optional<Operand> mask,
                                   DenseI64ArrayAttr dims, Type &maskType) {
  TileType tile;
  if (parser.parseType(tile))
    return failure();
  type = tile;
  if (mask)
    maskType = inferMaskType(parser, mask->location, tile, dims);
  return success(!mask || maskType);
}

static void printMaskedType(OpAsmPrinter &printer, Operation *, Type type,
                            Value, DenseI64ArrayAttr, Type) {
  printer << type;
}

static ParseResult parseDestType(OpAsmParser &parser, Type &type,
                                 Type &resultType) {
  if (parser.parseType(type))
    return failure();
  resultType = dyn_cast<RankedTensorType>(type);
  return success();
}

static void printDestType(OpAsmPrinter &printer, Operation *, Type type, Type) {
  printer << type;
}

#define GET_OP_CLASSES
#include "Mask/IR/MaskOps.cpp.inc"

//===----------------------------------------------------------------------===//
// Scalar regions
//===----------------------------------------------------------------------===//

namespace {

/// Parses the parts that map, reduce and scan have in common.
class RegionOpParser {
public:
  RegionOpParser(OpAsmParser &parser, OperationState &state)
      : parser(parser), state(state) {}

  /// Parses the optional `{ op {attributes} }` and the inputs.
  ParseResult parseHead() {
    if (succeeded(parser.parseOptionalLBrace())) {
      SMLoc loc = parser.getCurrentLocation();
      FailureOr<OperationName> name = parser.parseCustomOperationName();
      if (failed(name))
        return failure();
      payload.emplace(parser.getEncodedSourceLoc(loc), *name);
      if (parser.parseOptionalAttrDict(payload->attributes) ||
          parser.parseRBrace())
        return failure();
    }
    return parser.parseCommaSeparatedList(
        [&] { return parser.parseOperand(inputs.emplace_back()); });
  }

  /// Parses `{attributes} : inputs -> results`, and adds the inputs to the op.
  ParseResult parseTypes() {
    if (parser.parseOptionalAttrDict(state.attributes) || parser.parseColon())
      return failure();
    SMLoc loc = parser.getCurrentLocation();
    if (parser.parseCommaSeparatedList([&] {
          TileType tile;
          ParseResult parsed = parser.parseType(tile);
          inputTypes.push_back(tile);
          return parsed;
        }))
      return failure();
    if (inputTypes.size() == 1)
      inputTypes.assign(inputs.size(), getTileType());
    return failure(
        parser.resolveOperands(inputs, inputTypes, loc, state.operands) ||
        parser.parseOptionalArrowTypeList(resultTypes));
  }

  /// Parses the region, or builds it from the short form. `accumulates` says
  /// that it also takes the results so far, which the short form passes first.
  ParseResult parseBody(bool accumulates) {
    Region &region = *state.addRegion();
    if (!payload) {
      SmallVector<OpAsmParser::Argument> arguments;
      return failure(parser.parseArgumentList(arguments,
                                              AsmParser::Delimiter::Paren,
                                              /*allowType=*/true) ||
                     parser.parseRegion(region, arguments));
    }
    Block &body = region.emplaceBlock();
    for (Type type : inputTypes)
      payload->addOperands(
          body.addArgument(getElementTypeOf(type), payload->location));
    for (Type type : resultTypes) {
      payload->addTypes(getElementTypeOf(type));
      if (accumulates)
        payload->operands.insert(
            payload->operands.end() - inputTypes.size(),
            body.addArgument(getElementTypeOf(type), payload->location));
    }
    return addPayload(body);
  }

  TileType getTileType() const { return cast<TileType>(inputTypes.front()); }

  SmallVector<Type> inputTypes;
  SmallVector<Type> resultTypes;

private:
  ParseResult addPayload(Block &body) {
    // Creating an op drops, without a word, an attribute of the wrong kind.
    auto emitError = [&] {
      return mlir::emitError(payload->location)
             << "'" << payload->name << "' op ";
    };
    if (failed(
            payload->name.verifyInherentAttrs(payload->attributes, emitError)))
      return failure();
    OpBuilder builder(parser.getContext());
    builder.setInsertionPointToEnd(&body);
    YieldOp::create(builder, payload->location,
                    builder.create(*payload)->getResults());
    return success();
  }

  OpAsmParser &parser;
  OperationState &state;
  std::optional<OperationState> payload;
  SmallVector<Operand> inputs;
};

} // namespace

/// The only op of `body`, if the short form says all there is to say of it.
static Operation *getPayload(Block &body, size_t numInputs) {
  if (!llvm::hasNItems(body, 2))
    return nullptr;
  Operation *op = &body.front();
  SmallVector<Value> operands(body.getArguments());
  std::rotate(operands.begin(), operands.begin() + numInputs, operands.end());
  bool fits = op->getNumRegions() == 0 && op->isRegistered() &&
              !op->hasTrait<OpTrait::AttrSizedOperandSegments>() &&
              llvm::equal(op->getOperands(), operands) &&
              llvm::equal(op->getResults(), body.back().getOperands()) &&
              body.back().getAttrs().empty();
  return fits ? op : nullptr;
}

/// Whether `attr` is a set of flags with none set, which is their default.
static bool isEmptyFlags(NamedAttribute attr) {
  if (auto flags = dyn_cast<arith::FastMathFlagsAttr>(attr.getValue()))
    return flags.getValue() == arith::FastMathFlags::none;
  auto flags = dyn_cast<arith::IntegerOverflowFlagsAttr>(attr.getValue());
  return flags && flags.getValue() == arith::IntegerOverflowFlags::none;
}

static void printHead(OpAsmPrinter &printer, Block &body, ValueRange inputs) {
  if (Operation *payload = getPayload(body, inputs.size())) {
    printer << " { " << payload->getName();
    SmallVector<NamedAttribute> attrs(payload->getAttrs());
    llvm::erase_if(attrs, isEmptyFlags);
    printer.printOptionalAttrDict(attrs);
    printer << " }";
  }
  printer << ' ' << inputs;
}

/// Prints the attributes, the types and the region. `resultTypes` is empty if
/// the parser can infer them.
static void printTail(OpAsmPrinter &printer, Operation *op, ValueRange inputs,
                      TypeRange resultTypes) {
  printer.printOptionalAttrDict(llvm::to_vector(op->getDiscardableAttrs()));
  printer << " : ";
  TypeRange types = inputs.getTypes();
  llvm::interleaveComma(llvm::all_equal(types) ? types.take_front(1) : types,
                        printer);
  printer.printOptionalArrowTypeList(resultTypes);
  Region &region = op->getRegion(0);
  if (getPayload(region.front(), inputs.size()))
    return;
  printer << " (";
  llvm::interleaveComma(region.getArguments(), printer, [&](BlockArgument arg) {
    printer.printRegionArgument(arg);
  });
  printer << ") ";
  printer.printRegion(region, /*printEntryBlockArgs=*/false);
}

ParseResult MapOp::parse(OpAsmParser &parser, OperationState &result) {
  RegionOpParser common(parser, result);
  if (common.parseHead() || common.parseTypes())
    return failure();
  if (common.resultTypes.empty())
    common.resultTypes.push_back(common.getTileType());
  result.addTypes(common.resultTypes);
  return common.parseBody(/*accumulates=*/false);
}

void MapOp::print(OpAsmPrinter &printer) {
  printHead(printer, *getBody(), getInputs());
  bool inferred = getNumResults() == 1 && getType(0) == getTileType();
  printTail(printer, *this, getInputs(),
            inferred ? TypeRange() : TypeRange(getResultTypes()));
}

//===----------------------------------------------------------------------===//
// Reductions
//===----------------------------------------------------------------------===//

/// Parses `into %inits over [dims]`.
static ParseResult parseInto(OpAsmParser &parser,
                             SmallVectorImpl<Operand> &inits,
                             DenseI64ArrayAttr &dims) {
  if (parser.parseKeyword("into") || parser.parseOperandList(inits) ||
      parser.parseKeyword("over"))
    return failure();
  dims = cast_if_present<DenseI64ArrayAttr>(
      DenseI64ArrayAttr::parse(parser, Type()));
  return success(dims != nullptr);
}

template <typename Properties>
static void parseOrder(OpAsmParser &parser, Properties &properties) {
  if (succeeded(parser.parseOptionalKeyword("ordered")))
    properties.ordered = parser.getBuilder().getUnitAttr();
  if (succeeded(parser.parseOptionalKeyword("associative")))
    properties.associative = parser.getBuilder().getUnitAttr();
}

/// Adds `inits` to the op. Unless they were written, their types are those of
/// the inputs without `dims`.
static ParseResult resolveInits(OpAsmParser &parser, OperationState &result,
                                RegionOpParser &common, ArrayRef<Operand> inits,
                                ArrayRef<int64_t> dims) {
  TileType tile = common.getTileType();
  if (!isDimList(dims, tile.getRank()))
    return parser.emitError(parser.getNameLoc(), "expects the dimensions to ")
           << "be strictly increasing and in [0, " << tile.getRank()
           << "), but got [" << dims << "]";
  SmallVector<int64_t> kept =
      selectDims(tile.getShape(), getOtherDims(tile.getRank(), dims));
  if (common.resultTypes.empty())
    for (Type element : llvm::map_range(common.inputTypes, getElementTypeOf))
      common.resultTypes.push_back(kept.empty() ? element
                                                : TileType::get(kept, element));
  return parser.resolveOperands(inits, common.resultTypes, parser.getNameLoc(),
                                result.operands);
}

template <typename Op>
static void printInto(OpAsmPrinter &printer, Op op, ArrayRef<int64_t> dims) {
  printHead(printer, *op.getBody(), op.getInputs());
  printer << " into " << op.getInits() << " over [";
  llvm::interleaveComma(dims, printer);
  printer << ']';
}

template <typename Op>
static void printOrderAndTail(OpAsmPrinter &printer, Op op) {
  if (op.getOrdered())
    printer << " ordered";
  if (op.getAssociative())
    printer << " associative";
  TypeRange initTypes = op.getInits().getTypes();
  bool inferred =
      llvm::equal(llvm::map_range(op.getInputs().getTypes(), getElementTypeOf),
                  llvm::map_range(initTypes, getElementTypeOf));
  printTail(printer, op, op.getInputs(), inferred ? TypeRange() : initTypes);
}

ParseResult ReduceOp::parse(OpAsmParser &parser, OperationState &result) {
  RegionOpParser common(parser, result);
  auto &properties = result.getOrAddProperties<Properties>();
  SmallVector<Operand> inits;
  if (common.parseHead() || parseInto(parser, inits, properties.dimensions))
    return failure();
  std::optional<Operand> mask;
  if (succeeded(parser.parseOptionalKeyword("where")) &&
      parser.parseOperand(mask.emplace()))
    return failure();
  if (succeeded(parser.parseOptionalKeyword("mask_dims")) &&
      parser.parseCustomAttributeWithFallback(properties.mask_dims))
    return failure();
  parseOrder(parser, properties);
  if (common.parseTypes() ||
      resolveInits(parser, result, common, inits, properties.dimensions))
    return failure();
  if (mask) {
    Type type = inferMaskType(parser, mask->location, common.getTileType(),
                              properties.mask_dims);
    if (!type || parser.resolveOperand(*mask, type, result.operands))
      return failure();
  }
  properties.operandSegmentSizes = {
      static_cast<int32_t>(common.inputTypes.size()),
      static_cast<int32_t>(inits.size()), mask ? 1 : 0};
  result.addTypes(common.resultTypes);
  return common.parseBody(/*accumulates=*/true);
}

void ReduceOp::print(OpAsmPrinter &printer) {
  printInto(printer, *this, getDimensions());
  if (getMask())
    printer << " where " << getMask();
  if (getMaskDims()) {
    printer << " mask_dims ";
    printer.printStrippedAttrOrType(getMaskDimsAttr());
  }
  printOrderAndTail(printer, *this);
}

ParseResult ScanOp::parse(OpAsmParser &parser, OperationState &result) {
  RegionOpParser common(parser, result);
  auto &properties = result.getOrAddProperties<Properties>();
  SmallVector<Operand> inits;
  DenseI64ArrayAttr dims;
  if (common.parseHead() || parseInto(parser, inits, dims))
    return failure();
  if (dims.size() != 1)
    return parser.emitError(parser.getNameLoc(), "expects one dimension")
           << ", but got " << dims.size();
  properties.dimension = parser.getBuilder().getI64IntegerAttr(dims[0]);
  if (succeeded(parser.parseOptionalKeyword("reverse")))
    properties.reverse = parser.getBuilder().getUnitAttr();
  parseOrder(parser, properties);
  if (common.parseTypes() || resolveInits(parser, result, common, inits, dims))
    return failure();
  for (Type element : llvm::map_range(common.resultTypes, getElementTypeOf)) {
    if (!isScalarType(element))
      return parser.emitError(parser.getNameLoc(), "expects scalar elements")
             << ", but got " << element;
    result.addTypes(common.getTileType().clone(element));
  }
  result.addTypes(common.resultTypes);
  return common.parseBody(/*accumulates=*/true);
}

void ScanOp::print(OpAsmPrinter &printer) {
  printInto(printer, *this, static_cast<int64_t>(getDimension()));
  if (getReverse())
    printer << " reverse";
  printOrderAndTail(printer, *this);
}
