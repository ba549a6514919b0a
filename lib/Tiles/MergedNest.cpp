#include "MergedNest.h"
#include "Accumulation.h"
#include "Dialects.h"
#include "Nest.h"
#include "NestArrays.h"

#include "Support/InlineBody.h"
#include "Support/Ownership.h"
#include "Support/VectorizeRegion.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace mlir::mask;
using namespace mlir::mask::tiles;

namespace {
struct Statement {
  explicit Statement(size_t rank) : axes(rank), rank(rank) {}

  /// One for each dimension of the op's domain, and then the rows.
  SmallVector<Axis> axes;
  size_t rank;
  /// The value that it copies, if any.
  Value root;
  /// Each with the axes of its dimensions.
  SmallVector<std::pair<Array, Dims>> inputs;
  Block body;
  std::map<std::pair<const void *, Dims>, Value> elements;
};

} // namespace

/// Whether `value` is costly and has several readers.
static bool isWorthKeeping(Value value) {
  auto map = value.getDefiningOp<MapOp>();
  return map && !isCheap(*map.getBody()) && !value.hasOneUse();
}

namespace {
/// A function that returns false or null has found something that it cannot
/// say.
class Merger : NestArrays {
public:
  using NestArrays::NestArrays;

  std::optional<MergedNest> run() {
    if (!findSweeps() || !areTripsIndependent())
      return std::nullopt;
    for (auto &[op, sweep] : sweeps)
      if (isStore(op) && !emitStore(op))
        return std::nullopt;
    for (Value result : nest->getResults())
      if (!emitResult(result))
        return std::nullopt;
    for (Value temporary : temporaries)
      memref::DeallocOp::create(b, temporary)
          ->setAttr(kTemporaryAttr, b.getUnitAttr());
    return finish();
  }

private:
  /// Makes `axis` the one numbered `k`.
  bool join(Statement &statement, int64_t k, const Axis &axis) {
    Axis &own = statement.axes[k];
    if (!own.length) {
      if (axis.counter && findAxis(statement.axes, axis.counter) >= 0)
        return false;
      own = axis;
    }
    requireEqual(own.length, axis.length);
    return own.counter == axis.counter;
  }

  /// The axes of `statement` along an array whose tile spans `dims`.
  std::optional<Dims> place(Statement &statement, ArrayRef<Axis> axes,
                            const Dims &dims) {
    Dims places;
    for (const Axis &axis : axes) {
      int64_t k = axis.dim >= 0 ? dims[axis.dim]
                                : findAxis(statement.axes, axis.counter);
      if (k < 0) {
        k = static_cast<int64_t>(statement.axes.size());
        statement.axes.emplace_back();
      }
      if ((axis.dim < 0 && k < static_cast<int64_t>(statement.rank)) ||
          llvm::is_contained(places, k) || !join(statement, k, axis))
        return std::nullopt;
      places.push_back(k);
    }
    return places;
  }

  Value read(Statement &statement, const Array &array, const Dims &dims) {
    std::optional<Dims> places = place(statement, array.axes, dims);
    if (!places || !array.view)
      return nullptr;
    statement.inputs.emplace_back(array, *places);
    return statement.body.addArgument(getElementTypeOf(array.view.getType()),
                                      b.getLoc());
  }

  /// Whether a statement has written over what `array` stands for.
  bool isStale(const Array &array) {
    auto own = sweeps.find(array.access);
    return own != sweeps.end() &&
           llvm::any_of(llvm::make_range(own + 1, sweeps.end()),
                        [&](const auto &later) {
                          return done.contains(later.first) &&
                                 later.second.memref == own->second.memref;
                        });
  }

  Value getElement(Statement &statement, Value value, const Dims &dims) {
    Value &known = statement.elements[{value.getAsOpaquePointer(), dims}];
    if (!known)
      known = computeElement(statement, value, dims);
    return known;
  }

  /// The same for a value that many elements share, and that is worth keeping.
  Value getShared(Statement &statement, Value value, const Dims &dims) {
    Operation *op = value.getDefiningOp();
    bool isComputed =
        op && !isa<TileType>(value.getType())
            ? op->getNumRegions() == 0 && !isAccess(op) &&
                  !isa<ContractOp>(op) && !analysis.findInvariant(value)
            : isa_and_present<MapOp>(op) && isDefinedIn(value, nest);
    if (isComputed && !arrays.contains(value) && !emitCopy(value, nullptr))
      return nullptr;
    return getElement(statement, value, dims);
  }

  Value computeElement(Statement &statement, Value value, const Dims &dims) {
    auto type = dyn_cast<TileType>(value.getType());
    if (Value fixed = type ? nullptr : analysis.findInvariant(value))
      return import(fixed);
    Operation *op = value.getDefiningOp();
    if (type && !isDefinedIn(value, nest) &&
        !isa_and_present<BroadcastOp>(op) && !arrays.contains(value)) {
      SmallVector<Axis> axes;
      for (int64_t dim : llvm::seq(type.getRank())) {
        axes.push_back({nullptr, h.make<ValidDimOp>(value, dim), dim});
        analysis.require(h.isAtMost(h.index(1), axes.back().length));
      }
      arrays[value] = stage(value, axes);
    }
    if (!arrays.contains(value) && findAccumulation(value) &&
        !emitAccumulation(value, nullptr))
      return nullptr;
    if (!arrays.contains(value) && value != statement.root &&
        isWorthKeeping(value) && !emitCopy(value, nullptr))
      return nullptr;
    if (auto found = arrays.find(value); found != arrays.end())
      return read(statement, Array(found->second), dims);
    if (!op)
      return nullptr;
    if (sweeps.contains(op))
      return read(statement, getArray(op), dims);
    if (auto map = dyn_cast<MapOp>(op))
      return computeMap(statement, map, dims)
                 ? statement.elements[{value.getAsOpaquePointer(), dims}]
                 : nullptr;
    if (auto narrow = dyn_cast<NarrowOp>(op))
      for (auto [k, size, capacity] :
           llvm::zip(dims, narrow.getSizes(), type.getShape())) {
        std::optional<Axis> limit = analysis.findLimit(size, capacity);
        if (!limit || (limit->length && !join(statement, k, *limit)))
          return nullptr;
      }
    if (isa<BroadcastOp, TransposeOp, NarrowOp>(op)) {
      Value source = op->getOperand(0);
      Dims own = isa<TileType>(source.getType())
                     ? pick(dims, getDomainDims(op->getOpOperand(0)))
                     : Dims();
      return isa<BroadcastOp>(op) ? getShared(statement, source, own)
                                  : getElement(statement, source, own);
    }
    if (!op->hasTrait<OpTrait::Elementwise>() || op->getNumResults() != 1 ||
        !value.getType().isSignlessIntOrIndexOrFloat())
      return nullptr;
    IRMapping operands;
    for (Value operand : op->getOperands()) {
      operands.map(operand, getElement(statement, operand, {}));
      if (!operands.lookupOrNull(operand))
        return nullptr;
    }
    return at(statement).clone(*op, operands)->getResult(0);
  }

  /// Runs the region of `op` on `arguments`.
  std::optional<SmallVector<Value>>
  inlineRegion(Statement &statement, Operation *op, ValueRange arguments) {
    Block &body = op->getRegion(0).front();
    SetVector<Value> captured;
    getUsedValuesDefinedAbove(op->getRegions(), captured);
    IRMapping values;
    for (Value each : captured) {
      Value element = getShared(statement, each, {});
      if (!element)
        return std::nullopt;
      values.map(each, element);
    }
    if (holdsLoop(body))
      return std::nullopt;
    OpBuilder inner = at(statement);
    return inlineBody(inner, body, arguments, values);
  }

  bool computeMap(Statement &statement, MapOp map, const Dims &dims) {
    // The tile program computes it once, and keeps it in the cache.
    if (!isCheap(*map.getBody()) && !computed.insert(map).second)
      return false;
    SmallVector<Value> inputs;
    for (Value input : map.getInputs())
      if (!inputs.emplace_back(getElement(statement, input, dims)))
        return false;
    auto results = inlineRegion(statement, map, inputs);
    for (auto [tile, element] :
         llvm::zip(map.getResults(), results.value_or(SmallVector<Value>())))
      statement.elements[{tile.getAsOpaquePointer(), dims}] = element;
    return results.has_value();
  }

  OpBuilder at(Statement &statement) {
    OpBuilder inner(b.getContext());
    inner.setInsertionPointToEnd(&statement.body);
    return inner;
  }

  /// The axes of `statement`, with the rows first.
  static Dims getOrder(const Statement &statement) {
    Dims order = getIdentityDims(statement.axes.size());
    std::rotate(order.begin(), order.begin() + statement.rank, order.end());
    return order;
  }

  /// Where `value`, which spans `dims` and no axis of `reduced`, goes: to the
  /// sweep of `store`, or else to storage.
  std::optional<Array> getOutput(Statement &statement, Value value,
                                 const Dims &dims, const Dims &reduced,
                                 Operation *store) {
    if (store)
      return getArray(store);
    SmallVector<Axis> axes;
    for (int64_t k : getOrder(statement))
      if (!llvm::is_contained(reduced, k)) {
        const int64_t *dim = llvm::find(dims, k);
        axes.push_back(statement.axes[k]);
        axes.back().dim = dim == dims.end() ? -1 : dim - dims.begin();
      }
    if (llvm::any_of(axes, [](const Axis &axis) { return !axis.length; }))
      return std::nullopt;
    if (value.getDefiningOp() == nest) {
      llvm::sort(axes,
                 [](const Axis &x, const Axis &y) { return x.dim < y.dim; });
      return stage(value, axes);
    }
    // The scores of attention would outgrow its inputs.
    if (llvm::none_of(sweeps, [&](const auto &each) {
          return llvm::all_of(axes, [&](const Axis &axis) {
            return !axis.counter ||
                   findAxis(each.second.axes, axis.counter) >= 0;
          });
        }))
      return std::nullopt;
    auto type =
        MemRefType::get(SmallVector<int64_t>(axes.size(), ShapedType::kDynamic),
                        getElementTypeOf(value.getType()));
    temporaries.push_back(memref::AllocOp::create(
        b, type, getLengths(axes), b.getI64IntegerAttr(kStorageAlignment)));
    return Array{temporaries.back(), axes};
  }

  /// `result` is computed already. The last argument of the body is `output`'s.
  bool emit(Statement &statement, const Array &output, const Dims &places,
            Value result, Operation *origin) {
    if (!output.view)
      return false;
    Dims order = getOrder(statement);
    Dims loops = invertPermutationVector(order);
    SmallVector<Value> views;
    SmallVector<AffineMap> maps;
    auto add = [&](const Array &array, const Dims &dims) {
      views.push_back(array.view);
      maps.push_back(AffineMap::getMultiDimMapWithTargets(
          order.size(), llvm::to_vector_of<unsigned>(pick(loops, dims)),
          b.getContext()));
    };
    for (const auto &[input, dims] : statement.inputs) {
      bool isOverwritten =
          input.access && output.access &&
          sweeps[input.access].memref == sweeps[output.access].memref;
      if (isStale(input) ||
          (isOverwritten && (dims != places || places.size() != order.size())))
        return false;
      add(input, dims);
    }
    add(output, places);
    SmallVector<utils::IteratorType> iterators;
    for (int64_t k : order)
      iterators.push_back(llvm::is_contained(places, k)
                              ? utils::IteratorType::parallel
                              : utils::IteratorType::reduction);
    auto generic = linalg::GenericOp::create(b, origin->getLoc(),
                                             ValueRange(views).drop_back(),
                                             views.back(), maps, iterators);
    OpBuilder inner(b.getContext());
    inner.createBlock(&generic.getRegion(), {},
                      statement.body.getArgumentTypes(),
                      SmallVector<Location>(views.size(), b.getLoc()));
    IRMapping values;
    values.map(statement.body.getArguments(),
               generic.getBody()->getArguments());
    for (Operation &op : statement.body)
      inner.clone(op, values);
    linalg::YieldOp::create(inner, b.getLoc(), values.lookupOrDefault(result));
    if (auto reduce = dyn_cast<ReduceOp>(origin);
        reduce && reduce.getAssociative())
      generic->setAttr(kAssociativeAttr, b.getUnitAttr());
    return true;
  }

  /// Writes `value` to `given`, or else to a temporary.
  bool emitCopy(Value value, const Array *given) {
    Dims dims = getIdentityDims(getShapeOf(value.getType()).size());
    Statement statement(dims.size());
    statement.root = value;
    Value element = getElement(statement, value, dims);
    // Along a dimension without a length, the tile is full and may outlast the
    // store.
    bool isWhole = llvm::all_of(statement.axes, [](const Axis &axis) {
      return static_cast<bool>(axis.length);
    });
    std::optional<Array> output =
        given     ? *given
        : element ? getOutput(statement, value, dims, {}, nullptr)
                  : std::nullopt;
    std::optional<Dims> places =
        element && output ? place(statement, output->axes, dims) : std::nullopt;
    if (!places || places->size() != statement.axes.size())
      return false;
    if (statement.inputs.size() == 1 && statement.body.empty() &&
        output->access) {
      auto &[input, own] = statement.inputs[0];
      if (input.access && own == *places && !isStale(input) &&
          element == statement.body.getArgument(0) &&
          sweeps[input.access].memref == sweeps[output->access].memref)
        return true;
    }
    bool isFill = statement.inputs.empty() && statement.body.empty();
    statement.body.addArgument(element.getType(), b.getLoc());
    if (isFill && output->view)
      linalg::FillOp::create(b, element, output->view);
    else if (!emit(statement, *output, *places, element, nest))
      return false;
    if (!given || (isWhole && isKept(*output, value)))
      arrays[value] = *output;
    return true;
  }

  /// Whether later statements should read `value` back from `output`.
  bool isKept(const Array &output, Value value) {
    return output.access && output.access->getOperand(0) == value &&
           isDefinedIn(value, nest) &&
           value.getParentBlock() == output.access->getBlock();
  }

  bool emitAccumulation(Value value, Operation *store) {
    auto [op, init, carriers] = *findAccumulation(value);
    Statement statement(getDomainCapacities(op).size());
    SmallVector<Value> elements;
    for (OpOperand *input : getTileInputs(op))
      if (!elements.emplace_back(
              getElement(statement, input->get(), getDomainDims(*input))))
        return false;
    SetVector<Value> captured;
    getUsedValuesDefinedAbove(op->getRegions(), captured);
    for (Value each : captured)
      if (!getShared(statement, each, {}))
        return false;

    // The loops along the combined dimensions must be those that carry the sum.
    Dims reduced = getCombinedDims(op);
    for (int64_t k : reduced)
      if (Value counter = statement.axes[k].counter;
          counter && !llvm::is_contained(carriers, counter))
        return false;
    for (Value counter : carriers) {
      int64_t k = findAxis(statement.axes, counter);
      if (k >= static_cast<int64_t>(statement.rank))
        reduced.push_back(k);
      if (!llvm::is_contained(reduced, k))
        return false;
    }
    for (int64_t k : llvm::seq<int64_t>(statement.axes.size()))
      if (llvm::none_of(statement.inputs, [&](const auto &input) {
            return llvm::is_contained(input.second, k);
          }))
        return false;

    Dims dims = getResultDims(op->getOpResult(0));
    std::optional<Array> output =
        getOutput(statement, value, dims, reduced, store);
    std::optional<Dims> places =
        output ? place(statement, output->axes, dims) : std::nullopt;
    if (!places || places->size() + reduced.size() != statement.axes.size() ||
        !emitCopy(init, &*output))
      return false;
    elements.push_back(statement.body.addArgument(
        getElementTypeOf(value.getType()), b.getLoc()));
    OpBuilder inner = at(statement);
    auto contract = dyn_cast<ContractOp>(op);
    auto results =
        contract ? SmallVector<Value>{multiplyAdd(inner, contract, elements[0],
                                                  elements[1], elements[2])}
                 : inlineRegion(statement, op, elements);
    arrays[value] = *output;
    return results && emit(statement, *output, *places, (*results)[0], op);
  }

  bool emitStore(Operation *store) {
    Value value = store->getOperand(0);
    Array output = getArray(store);
    bool isEmitted =
        value.hasOneUse() && isDefinedIn(value, nest) && findAccumulation(value)
            ? emitAccumulation(value, store)
            : emitCopy(value, &output);
    done.insert(store);
    merged.written.insert(sweeps[store].memref);
    return isEmitted;
  }

  bool emitResult(Value result) {
    if (!findAccumulation(result) || !emitAccumulation(result, nullptr))
      return false;
    Indices &shape = merged.shapes.emplace_back();
    for (const Axis &axis : arrays[result].axes)
      shape.push_back(axis.length);
    return true;
  }

  DenseMap<Value, Array> arrays;
  SmallVector<Value> temporaries;
  /// The stores that have their statements, and the costly maps that are in
  /// one.
  DenseSet<Operation *> done;
  DenseSet<Operation *> computed;
};
} // namespace

std::optional<MergedNest> tiles::mergeNest(Operation *nest) {
  return Merger(nest).run();
}
