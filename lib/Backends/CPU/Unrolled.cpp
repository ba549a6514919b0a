#include "Unrolled.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::mask;

int64_t Box::getNumRows() const {
  return ShapedType::getNumElements(ArrayRef(shape).drop_back());
}

SmallVector<int64_t> Box::getPosition(int64_t row) const {
  return delinearize(row, computeStrides(ArrayRef(shape).drop_back()));
}

int64_t Box::getRow(ArrayRef<int64_t> position) const {
  return linearize(position.take_front(getRank() - 1),
                   computeStrides(ArrayRef(shape).drop_back()));
}

bool Box::isLive(int64_t row) const {
  for (auto [position, extent] : llvm::zip(getPosition(row), extents))
    if (position >= extent.max)
      return false;
  return extents.back().max > 0;
}

Box Box::pick(ArrayRef<int64_t> dims) const {
  Box box;
  for (int64_t dim : dims) {
    box.shape.push_back(shape[dim]);
    box.extents.push_back(extents[dim]);
  }
  return box;
}

int64_t Unrolled::getNumColumns() const {
  return llvm::divideCeilSigned(shape.back(), getLanes());
}

Value &Unrolled::at(int64_t row, int64_t column) {
  return vectors[row * getNumColumns() + column];
}

Value Unrolled::at(int64_t row, int64_t column) const {
  return vectors[row * getNumColumns() + column];
}

SmallVector<Value> Unrolled::getColumn(int64_t column) const {
  return llvm::map_to_vector(llvm::seq(getNumRows()),
                             [&](int64_t row) { return at(row, column); });
}

void Unrolled::forEachLive(function_ref<void(int64_t, int64_t)> visit) const {
  for (int64_t row : llvm::seq(getNumRows()))
    if (isLive(row))
      for (int64_t column = 0; column * getLanes() < extents.back().max;
           ++column)
        visit(row, column);
}

int64_t mask::getLaneBits(Type element) {
  if (element.isIndex())
    return 64;
  auto bits =
      static_cast<int64_t>(llvm::PowerOf2Ceil(element.getIntOrFloatBitWidth()));
  return bits == 1 ? 32 : std::max<int64_t>(bits, 8);
}

Value UnrollBuilder::constant(TypedAttr value) {
  return constants.getOrCreateConstant(
      getBlock(), getContext()->getLoadedDialect<arith::ArithDialect>(), value,
      value.getType());
}

Value UnrollBuilder::index(int64_t value) {
  return constant(getIndexAttr(value));
}

Value UnrollBuilder::add(Value lhs, Value rhs) {
  return createOrFold<arith::AddIOp>(lhs, rhs);
}

Value UnrollBuilder::multiply(Value lhs, Value rhs) {
  return createOrFold<arith::MulIOp>(lhs, rhs);
}

Value UnrollBuilder::zero(Type type) { return constant(getZeroAttr(type)); }

Value UnrollBuilder::splat(Value scalar, int64_t lanes) {
  return createOrFold<vector::BroadcastOp>(
      VectorType::get(lanes, scalar.getType()), scalar);
}

Value UnrollBuilder::shuffle(Value lhs, Value rhs, int64_t lanes,
                             function_ref<int64_t(int64_t)> source) {
  return createOrFold<vector::ShuffleOp>(
      lhs, rhs, llvm::map_to_vector(llvm::seq(lanes), source));
}

Value UnrollBuilder::extract(Value vector, int64_t lane) {
  return createOrFold<vector::ExtractOp>(vector, lane);
}

Value UnrollBuilder::both(Value lhs, Value rhs) {
  if (!lhs || !rhs)
    return lhs ? lhs : rhs;
  if (auto type = dyn_cast<VectorType>(lhs.getType());
      type && !isa<VectorType>(rhs.getType()))
    rhs = splat(rhs, type.getNumElements());
  return select(lhs, rhs, zero(rhs.getType()));
}

Value UnrollBuilder::select(Value condition, Value ifTrue, Value ifFalse) {
  return condition ? createOrFold<arith::SelectOp>(condition, ifTrue, ifFalse)
                   : ifTrue;
}

SmallVector<Value>
UnrollBuilder::guard(Value condition, ValueRange otherwise,
                     function_ref<SmallVector<Value>()> body) {
  if (!condition || matchPattern(condition, m_One()))
    return body();
  if (matchPattern(condition, m_Zero()))
    return otherwise;
  auto branch = scf::IfOp::create(*this, otherwise.getTypes(), condition,
                                  /*addThenBlock=*/true,
                                  /*addElseBlock=*/!otherwise.empty());
  InsertionGuard restore(*this);
  setInsertionPointToEnd(branch.thenBlock());
  scf::YieldOp::create(*this, body());
  if (!otherwise.empty()) {
    setInsertionPointToEnd(branch.elseBlock());
    scf::YieldOp::create(*this, otherwise);
  }
  return branch.getResults();
}

int64_t UnrollBuilder::getLanes(Type element, int64_t count) const {
  auto enough = static_cast<int64_t>(llvm::PowerOf2Ceil(count));
  return std::max<int64_t>(
      1, std::min(target.getVectorBits() / getLaneBits(element), enough));
}

Unrolled UnrollBuilder::makeUnrolled(Box box, Type element, int64_t lanes) {
  if (box.shape.empty())
    box = {{1}, {length(1)}};
  if (lanes == 0)
    lanes = getLanes(element, box.extents.back().max);
  Unrolled unrolled{std::move(box), VectorType::get(lanes, element), {}};
  unrolled.vectors.assign(unrolled.getNumRows() * unrolled.getNumColumns(),
                          zero(unrolled.type));
  return unrolled;
}

Unrolled UnrollBuilder::makeScalable(Box box, VectorType row) {
  box.shape.back() = row.getNumElements();
  SmallVector<Value> zeros(box.getNumRows(), zero(row));
  return {std::move(box), row, zeros};
}

Value UnrollBuilder::isBelow(int64_t position, const Length &extent) {
  if (position < extent.min)
    return nullptr;
  return createOrFold<arith::CmpIOp>(arith::CmpIPredicate::sgt, extent.value,
                                     index(position));
}

Length UnrollBuilder::countFrom(int64_t start, int64_t lanes,
                                const Length &extent) {
  Length count{nullptr, std::clamp<int64_t>(extent.min - start, 0, lanes),
               std::clamp<int64_t>(extent.max - start, 0, lanes)};
  if (count.min == count.max)
    return length(count.min);
  count.value = add(extent.value, -start);
  if (extent.min < start)
    count.value = arith::MaxSIOp::create(*this, count.value, index(0));
  if (extent.max > start + lanes)
    count.value = arith::MinSIOp::create(*this, count.value, index(lanes));
  return count;
}

Value UnrollBuilder::maskFirst(const Length &count, int64_t lanes) {
  if (count.min == lanes)
    return nullptr;
  // The op cuts its bound to 32 bits, which a count of lanes fits.
  return vector::CreateMaskOp::create(
      *this, VectorType::get(lanes, getI1Type()), count.value);
}

Value UnrollBuilder::isRowValid(const Box &box, int64_t row) {
  Value valid;
  for (auto [position, extent] : llvm::zip(box.getPosition(row), box.extents))
    valid = both(valid, isBelow(position, extent));
  return valid;
}

Value UnrollBuilder::getValid(const Unrolled &unrolled, int64_t row,
                              int64_t column) {
  int64_t lanes = unrolled.getLanes();
  return both(
      isRowValid(unrolled, row),
      maskFirst(countFrom(column * lanes, lanes, unrolled.extents.back()),
                lanes));
}
