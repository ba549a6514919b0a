#include "Arguments.h"

#include "Error.h"
#include "mlir/AsmParser/AsmParser.h"
#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace mlir;
using namespace mlir::mask::run;

static ArrayRef<int64_t> getTypeShape(Type type) {
  auto shaped = dyn_cast<ShapedType>(type);
  return shaped ? shaped.getShape() : ArrayRef<int64_t>();
}

static void expectShapeFits(ArrayRef<int64_t> shape, Type type) {
  if (failed(verifyCompatibleShape(shape, getTypeShape(type))))
    fail("the shape ", formatShape(shape), " does not fit ", type);
}

static Array parseDense(StringRef text, Type type) {
  auto attr = dyn_cast_or_null<DenseElementsAttr>(
      parseAttribute(text, type.getContext()));
  if (!attr)
    fail("expects a literal such as 'dense<[1, 2]> : tensor<2xi32>'");
  if (attr.getElementType() != getElementTypeOrSelf(type))
    fail("a literal of ", attr.getElementType(), " does not fit ", type);
  expectShapeFits(attr.getType().getShape(), type);
  Array array(attr.getElementType(), attr.getType().getShape());
  for (int64_t i = 0; i < array.size(); ++i) {
    APInt bits = array.isFloat() ? attr.getValues<APFloat>()[i].bitcastToAPInt()
                                 : attr.getValues<APInt>()[i];
    array.setBits(i, bits.getZExtValue());
  }
  return array;
}

static Array makeInteger(int64_t value, Type element) {
  Array array(element, {});
  unsigned width = array.getElementWidth();
  if (!llvm::isIntN(width, value) && !llvm::isUIntN(width, value))
    fail(value, " does not fit ", element);
  array.setBits(0, value);
  return array;
}

/// Parses `-2.5`, `inf`, `7`, `true` and the like.
static std::optional<Array> parseScalar(StringRef text, Type element) {
  if (isa<FloatType>(element)) {
    double value = 0;
    if (text.getAsDouble(value))
      return std::nullopt;
    Array array(element, {});
    array.setFloat(0, value);
    return array;
  }
  int64_t value = text == "true" ? 1 : 0;
  if (text != "true" && text != "false" && text.getAsInteger(10, value))
    return std::nullopt;
  return makeInteger(value, element);
}

static std::string readFile(StringRef path) {
  auto file = llvm::MemoryBuffer::getFile(path);
  if (!file)
    fail("cannot read '", path, "': ", file.getError().message());
  return (*file)->getBuffer().str();
}

Arguments::Arguments(ArrayRef<std::string> texts, TypeRange types,
                     const RandomData &defaultData) {
  if (!texts.empty() && texts.size() != types.size())
    fail("takes ", types.size(), " arguments, but got ", texts.size());
  for (auto [index, type] : llvm::enumerate(types)) {
    ErrorContext context(concat("argument ", index));
    Spec spec{type, defaultData};
    parse(texts.empty() ? "" : StringRef(texts[index]).trim(), spec);
    spec.random.addSymbolsTo(symbols);
    specs.push_back(std::move(spec));
  }
}

void Arguments::parse(StringRef text, Spec &spec) {
  if (text.starts_with("dense<")) {
    spec.literal = parseDense(text, spec.type);
    return;
  }
  if (text.consume_front("%")) {
    unsigned other = 0;
    if (text.getAsInteger(10, other) || other >= specs.size() ||
        specs[other].type != spec.type || !isa<MemRefType>(spec.type))
      fail("'%", text, "' is not an earlier memref argument of the same type");
    spec.aliasOf = specs[other].aliasOf.value_or(other);
    return;
  }

  StringRef head = text.take_until([](char c) { return c == ':' || c == '@'; });
  StringRef source = text.drop_front(head.size());
  if (!head.empty() && source.empty() && getTypeShape(spec.type).empty()) {
    Type element = getElementTypeOrSelf(spec.type);
    spec.literal = parseScalar(head, element);
    if (!spec.literal && element.isIntOrIndex())
      spec.integer = SizeExpr::parse(head);
    if (spec.integer)
      spec.integer->addSymbolsTo(symbols);
    else if (!spec.literal)
      fail("'", head, "' is not a value of ", spec.type);
    return;
  }

  if (!head.empty())
    parseShape(head, spec);
  if (source.consume_front("@"))
    spec.contents = readFile(source);
  else if (source.consume_front(":"))
    spec.random = RandomData(source);
}

void Arguments::parseShape(StringRef text, Spec &spec) {
  for (StringRef part : llvm::split(text, 'x')) {
    std::optional<SizeExpr> size = SizeExpr::parse(part);
    if (!size || part.starts_with("-"))
      fail("expects a shape such as 37x101 or mxn+2, but got '", text, "'");
    size->addSymbolsTo(symbols);
    spec.shape.push_back(*size);
  }
}

/// The shape of `type`. The size of a file can fill in one dynamic dimension.
static SmallVector<int64_t>
inferShape(Type type, const std::optional<std::string> &contents) {
  SmallVector<int64_t> shape(getTypeShape(type));
  if (llvm::count(shape, ShapedType::kDynamic) > (contents ? 1 : 0))
    fail(type, " needs a shape, such as --arg=",
         formatShape(SmallVector<int64_t>(shape.size(), 37)));
  int64_t *dynamic = llvm::find(shape, ShapedType::kDynamic);
  if (contents && dynamic != shape.end()) {
    *dynamic = 1;
    size_t slice = Array(getElementTypeOrSelf(type), shape).getBytes().size();
    *dynamic =
        static_cast<int64_t>(contents->size() / std::max<size_t>(slice, 1));
  }
  return shape;
}

Array Arguments::buildData(const Spec &spec, const Binding &binding,
                           std::mt19937_64 &random) {
  Type element = getElementTypeOrSelf(spec.type);
  if (spec.literal)
    return *spec.literal;
  if (spec.integer)
    return makeInteger(spec.integer->evaluate(binding), element);

  SmallVector<int64_t> shape;
  for (const SizeExpr &size : spec.shape)
    shape.push_back(std::max<int64_t>(size.evaluate(binding), 0));
  if (shape.empty())
    shape = inferShape(spec.type, spec.contents);
  expectShapeFits(shape, spec.type);

  Array array(element, shape);
  if (!spec.contents)
    spec.random.fill(array, binding, random);
  else if (spec.contents->size() == array.getBytes().size())
    llvm::copy(*spec.contents, array.getBytes().begin());
  else
    fail("needs ", array.getBytes().size(), " bytes, but the file has ",
         spec.contents->size());
  return array;
}

std::vector<Input> Arguments::build(const Binding &binding,
                                    uint64_t seed) const {
  // The data depend on this case alone, so a failure can be run by itself.
  std::vector<uint64_t> seeds = {seed};
  llvm::append_range(seeds, llvm::make_second_range(binding));
  std::seed_seq sequence(seeds.begin(), seeds.end());
  std::mt19937_64 random(sequence);

  std::vector<Input> inputs;
  for (auto [index, spec] : llvm::enumerate(specs)) {
    ErrorContext context(concat("argument ", index));
    inputs.push_back({spec.aliasOf ? inputs[*spec.aliasOf].data
                                   : buildData(spec, binding, random),
                      spec.aliasOf});
  }
  return inputs;
}
