#include "Memory.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::mask;

static int64_t countLanes(Value vector) {
  return cast<VectorType>(vector.getType()).getNumElements();
}

Line::Line(UnrollBuilder &b, Value memref) {
  auto layout = memref::ExtractStridedMetadataOp::create(b, memref);
  offset = getValueOrCreateConstantIndexOp(b, b.getLoc(),
                                           layout.getConstifiedMixedOffset());
  strides = getValueOrCreateConstantIndexOp(b, b.getLoc(),
                                            layout.getConstifiedMixedStrides());
  Value size = b.add(offset, 1);
  for (auto [length, stride] : llvm::zip(layout.getSizes(), strides))
    size = b.add(size, b.createOrFold<arith::MaxSIOp>(
                           b.multiply(b.add(length, -1), stride), b.index(0)));

  auto type =
      MemRefType::get(ShapedType::kDynamic, getElementTypeOrSelf(memref),
                      MemRefLayoutAttrInterface(),
                      cast<MemRefType>(memref.getType()).getMemorySpace());
  elements = memref::ReinterpretCastOp::create(
      b, type, layout.getBaseBuffer(), b.getIndexAttr(0),
      ArrayRef<OpFoldResult>{size}, ArrayRef<OpFoldResult>{b.getIndexAttr(1)});
}

Memory::Memory(UnrollBuilder &builder, Line line, bool forceMasks)
    : b(builder), forceMasks(forceMasks),
      element(getElementTypeOrSelf(line.elements)), line(std::move(line)) {}

Value Memory::locate(ValueRange indices) const {
  Value position = line.offset;
  for (auto [index, stride] : llvm::zip(indices, line.strides))
    position = b.add(position, b.multiply(index, stride));
  return position;
}

bool Memory::hasVectorLayout() const {
  // The LLVM stage gives each integer its own bytes; odd floats would be
  // packed.
  return element.isIntOrIndex() ||
         element.getIntOrFloatBitWidth() == getLaneBits(element);
}

Value Memory::loadElement(Value position) {
  return memref::LoadOp::create(b, line.elements, position);
}

void Memory::storeElement(Value position, Value scalar) {
  memref::StoreOp::create(b, scalar, line.elements, position);
}

Value Memory::loadMasked(Value position, Value mask, int64_t lanes) {
  if (mask)
    return loadMasked(position, mask);
  return vector::LoadOp::create(b, VectorType::get(lanes, element),
                                line.elements, position);
}

Value Memory::loadMasked(Value position, Value mask) {
  VectorType type = cast<VectorType>(mask.getType()).clone(element);
  return vector::MaskedLoadOp::create(b, type, line.elements, position, mask,
                                      b.zero(type));
}

void Memory::storeMasked(Value position, Value mask, Value vector) {
  if (mask)
    vector::MaskedStoreOp::create(b, line.elements, position, mask, vector);
  else
    vector::StoreOp::create(b, vector, line.elements, position);
}

Value Memory::gather(Value position, Value distances, Value mask) {
  VectorType type = cast<VectorType>(distances.getType()).clone(element);
  // Upstream turns a gather of neighbours into a load, which would pack them.
  if (!hasVectorLayout()) {
    SmallVector<Value> elements;
    for (int64_t lane : llvm::seq(type.getNumElements()))
      elements.append(
          b.guard(mask ? b.extract(mask, lane) : Value(), b.zero(element), [&] {
            Value at = b.add(position, b.extract(distances, lane));
            return SmallVector<Value>{loadElement(at)};
          }));
    return vector::FromElementsOp::create(b, type, elements);
  }
  if (!mask)
    mask =
        b.splat(arith::ConstantIntOp::create(b, 1, 1), countLanes(distances));
  return vector::GatherOp::create(b, type, line.elements, position, distances,
                                  mask, b.zero(type));
}

void Memory::scatter(Value position, Value distances, Value mask,
                     Value vector) {
  vector::ScatterOp::create(b, Type(), line.elements, position, distances, mask,
                            vector);
}

/// Without a mask, a part of a vector takes one plain access for each set bit
/// of its length, and a branch for each bit that is not known.
bool Memory::prefersMask(AccessKind kind, const Length &count,
                         int64_t lanes) const {
  if (forceMasks || count.min == lanes)
    return true;
  auto type = VectorType::get(lanes, element);
  int byHalves = count.min == count.max
                     ? 2 * llvm::popcount(static_cast<uint64_t>(count.min)) - 1
                     : 3 * static_cast<int>(llvm::Log2_64(lanes));
  return b.target.isNative(kind, type) &&
         b.target.getCost(kind, type) < byHalves;
}

Value Memory::isSet(Value count, int64_t bit) {
  return b.createOrFold<arith::CmpIOp>(
      arith::CmpIPredicate::ne,
      b.createOrFold<arith::AndIOp>(count, b.index(bit)), b.index(0));
}

/// Loads `count % lanes` elements.
Value Memory::loadByHalves(Value position, Value count, int64_t lanes) {
  if (lanes == 1)
    return b.zero(VectorType::get(1, element));
  int64_t half = lanes / 2;
  auto join = [&](Value low, Value high) {
    return b.shuffle(low, high, lanes, [](int64_t lane) { return lane; });
  };
  Value skipped = b.createOrFold<arith::AndIOp>(count, b.index(half));
  Value rest = loadByHalves(b.add(position, skipped), count, half);
  return b.guard(isSet(count, half), join(rest, b.zero(rest.getType())), [&] {
    Value low = vector::LoadOp::create(b, VectorType::get(half, element),
                                       line.elements, position);
    return SmallVector<Value>{join(low, rest)};
  })[0];
}

Value Memory::loadFirst(Value position, const Length &count, int64_t lanes) {
  if (prefersMask(AccessKind::MaskedLoad, count, lanes))
    return loadMasked(position, b.maskFirst(count, lanes), lanes);
  Value part = loadByHalves(position, count.value, lanes);
  if (count.max == lanes)
    part = b.guard(isSet(count.value, lanes), part, [&] {
      return SmallVector<Value>{vector::LoadOp::create(
          b, VectorType::get(lanes, element), line.elements, position)};
    })[0];
  return part;
}

void Memory::storeFirst(SmallVector<Value> positions, const Length &count,
                        SmallVector<Value> vectors) {
  int64_t lanes = countLanes(vectors[0]);
  auto storeAll = [&](Value skipped, Value mask, ValueRange parts) {
    for (auto [position, part] : llvm::zip(positions, parts))
      storeMasked(b.add(position, skipped), mask, part);
    return SmallVector<Value>();
  };
  if (prefersMask(AccessKind::MaskedStore, count, lanes)) {
    storeAll(b.index(0), b.maskFirst(count, lanes), vectors);
    return;
  }
  if (count.max == lanes)
    b.guard(isSet(count.value, lanes), {},
            [&] { return storeAll(b.index(0), nullptr, vectors); });
  for (int64_t half = lanes / 2; half > 0; half /= 2) {
    auto takeHalves = [&](int64_t start) {
      return llvm::map_to_vector(vectors, [&](Value vector) {
        return b.shuffle(vector, vector, half,
                         [&](int64_t k) { return start + k; });
      });
    };
    SmallVector<Value> low = takeHalves(0);
    vectors = b.guard(isSet(count.value, half), low, [&] {
      storeAll(b.createOrFold<arith::AndIOp>(count.value, b.index(-2 * half)),
               nullptr, low);
      return takeHalves(half);
    });
  }
}
