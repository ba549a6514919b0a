#include "Consecutive.h"

#include "Domain.h"
#include "IR/Indices.h"
#include "Target/Thresholds.h"

using namespace mlir;
using namespace mlir::mask;

namespace {
/// `Rising` is consecutive, and known not to wrap.
enum class Course : uint8_t { Same, Rising, Consecutive, Other };

class CourseFinder {
public:
  /// The course of a tile along `dim`, or of a scalar in a map along `dim` of
  /// that map.
  Course find(Value value, int64_t dim, int depth = kDeepestIndex) {
    if (depth == 0)
      return Course::Other;
    auto found = known.find({value, dim});
    if (found != known.end())
      return found->second;
    Course course = isa<TileType>(value.getType())
                        ? findInTile(value, dim, depth - 1)
                        : findInBody(value, dim, depth - 1);
    return known[{value, dim}] = course;
  }

private:
  /// No capacity makes 32 bits wrap all the way around.
  static bool isWide(Type type) {
    return type.isIndex() ||
           (type.isInteger() && type.getIntOrFloatBitWidth() >= 32);
  }

  Course findInTile(Value tile, int64_t dim, int depth) {
    Operation *op = tile.getDefiningOp();
    if (auto iota = dyn_cast_if_present<IotaOp>(op)) {
      if (iota.getDimensionAttr().getInt() != dim)
        return Course::Same;
      return isWide(iota.getType().getElementType()) ? Course::Rising
                                                     : Course::Other;
    }
    if (auto map = dyn_cast_if_present<MapOp>(op))
      return find(map.getBody()->getTerminator()->getOperand(
                      cast<OpResult>(tile).getResultNumber()),
                  dim, depth);
    if (!isa_and_present<BroadcastOp, TransposeOp, NarrowOp>(op))
      return Course::Other;
    OpOperand &source = op->getOpOperand(0);
    if (isa<TileType>(source.get().getType()))
      for (auto [k, spanned] : llvm::enumerate(getDomainDims(source)))
        if (spanned == dim)
          return find(source.get(), static_cast<int64_t>(k), depth);
    return Course::Same;
  }

  Course findInBody(Value value, int64_t dim, int depth) {
    auto map = dyn_cast<MapOp>(value.getParentBlock()->getParentOp());
    if (!map)
      return Course::Same;
    if (auto argument = dyn_cast<BlockArgument>(value))
      return find(map.getInputs()[argument.getArgNumber()], dim, depth);
    Operation *op = value.getDefiningOp();
    SmallVector<Course> operands = llvm::map_to_vector(
        op->getOperands(), [&](Value each) { return find(each, dim, depth); });
    size_t changing = operands.size() - llvm::count(operands, Course::Same);
    if (changing == 0 && op->getNumRegions() == 0)
      return Course::Same;
    if (changing != 1 || !isWide(value.getType()))
      return Course::Other;
    Course course = *llvm::max_element(operands);
    if (isa<arith::AddIOp>(op) ||
        (isa<arith::SubIOp>(op) && operands[1] == Course::Same))
      return cast<arith::ArithIntegerOverflowFlagsInterface>(op)
                     .hasNoSignedWrap()
                 ? course
                 : std::max(course, Course::Consecutive);
    if (!isa<arith::IndexCastOp, arith::ExtSIOp, arith::TruncIOp>(op))
      return Course::Other;
    auto getWidth = [](Value each) {
      return each.getType().isIndex() ? 64
                                      : each.getType().getIntOrFloatBitWidth();
    };
    if (getWidth(value) < getWidth(op->getOperand(0)))
      return std::max(course, Course::Consecutive);
    return getWidth(value) == getWidth(op->getOperand(0)) ||
                   course == Course::Rising
               ? course
               : Course::Other;
  }

  DenseMap<std::pair<Value, int64_t>, Course> known;
};
} // namespace

/// A negative `dim` counts from the end.
static Course findCourse(Value index, int64_t dim) {
  auto rank = static_cast<int64_t>(getShapeOf(index.getType()).size());
  return rank == 0 ? Course::Same
                   : CourseFinder().find(index, dim < 0 ? rank + dim : dim);
}

static bool stepsByOne(Course course) {
  return course == Course::Rising || course == Course::Consecutive;
}

bool mask::isConsecutive(Value tile) {
  return stepsByOne(findCourse(tile, -1));
}

bool mask::movesRows(Operation *op) { return movesRuns(op, -1); }

bool mask::movesRuns(Operation *op, int64_t dim) {
  std::optional<IndexedAccess> access = IndexedAccess::match(op);
  auto type =
      access ? dyn_cast<MemRefType>(access->memory->get().getType()) : nullptr;
  if (!type || !hasDomain(op) || !type.isLastDimUnitStride())
    return false;
  ValueRange indices = OperandRange(access->indices);
  return stepsByOne(findCourse(indices.back(), dim)) &&
         llvm::all_of(indices.drop_back(), [&](Value index) {
           return findCourse(index, dim) == Course::Same;
         });
}
