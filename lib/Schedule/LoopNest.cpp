// Parallel loops stand outside, and carry the outputs if those are tensors.
// Reduced loops stand inside, and carry accumulators that never touch memory.

#include "LoopNest.h"

#include "Analysis/Scales.h"
#include "Mask/Analysis/IndexRange.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::mask;

SmallVector<Span> mask::getSpans(ImplicitLocOpBuilder &b,
                                 Statement &statement) {
  Value zero = arith::ConstantIndexOp::create(b, 0);
  SmallVector<Span> spans;
  for (auto [range, size] :
       llvm::zip(statement.op.createLoopRanges(b, b.getLoc()),
                 statement.op.getStaticLoopRanges())) {
    Value end = getValueOrCreateConstantIndexOp(b, b.getLoc(), range.size);
    // Says to later passes what is known here.
    if (getIndexRange(end).min < 0)
      end = b.createOrFold<arith::MaxSIOp>(end, zero);
    int64_t limit = statement.limits[spans.size()];
    if (ShapedType::isDynamic(size) && limit <= INT32_MAX)
      end = b.createOrFold<arith::MinSIOp>(
          end, arith::ConstantIndexOp::create(b, limit));
    spans.push_back({zero, end});
  }
  return spans;
}

void mask::passStrategy(const Statement &statement, unsigned loop,
                        Operation *op) {
  Attribute strategy = statement.op->getAttr(kStrategyAttr);
  if (auto perLoop = dyn_cast_or_null<ArrayAttr>(strategy))
    strategy = perLoop[loop];
  if (strategy)
    op->setAttr(kStrategyAttr, strategy);
}

Values mask::emitLoop(const TileEmitter &outer, unsigned loop, Span span,
                      ValueRange carried,
                      function_ref<Values(TileEmitter &, ValueRange)> body) {
  ImplicitLocOpBuilder &b = outer.b;
  Value step =
      arith::ConstantIndexOp::create(b, outer.schedule.getCapacity(loop));
  if (outer.schedule.isScaled(loop))
    step = arith::MinSIOp::create(
        b, createScaled(b, outer.schedule.scaling.scale), step);
  auto op = scf::ForOp::create(b, span.begin, span.end, step, carried,
                               [](OpBuilder &, Location, Value, ValueRange) {});
  if (!outer.statement.isReduced(loop) && carried.empty())
    op->setAttr(kIndependentAttr, b.getUnitAttr());
  passStrategy(outer.statement, loop, op);

  OpBuilder::InsertionGuard restore(b);
  b.setInsertionPointToStart(op.getBody());
  TileEmitter inner = outer;
  Value index = op.getInductionVar();
  Value left = arith::SubIOp::create(b, span.end, index);
  if (outer.schedule.isScaled(loop))
    left = arith::MinSIOp::create(b, left, step);
  inner.enter(loop, {index, left});
  scf::YieldOp::create(b, body(inner, op.getRegionIterArgs()));
  return op.getResults();
}

Values mask::emitChoice(ImplicitLocOpBuilder &b, Value condition,
                        TypeRange results, function_ref<Values()> ifTrue,
                        function_ref<Values()> ifFalse) {
  if (matchPattern(condition, m_Constant()))
    return matchPattern(condition, m_Zero()) ? ifFalse() : ifTrue();
  auto branch = scf::IfOp::create(b, results, condition, /*addThenBlock=*/true,
                                  /*addElseBlock=*/true);
  OpBuilder::InsertionGuard restore(b);
  b.setInsertionPointToEnd(branch.thenBlock());
  scf::YieldOp::create(b, ifTrue());
  b.setInsertionPointToEnd(branch.elseBlock());
  scf::YieldOp::create(b, ifFalse());
  return branch.getResults();
}

Value mask::emitIsUpTo(ImplicitLocOpBuilder &b, Value size, int64_t most) {
  return b.createOrFold<arith::CmpIOp>(
      arith::CmpIPredicate::ult,
      b.createOrFold<arith::SubIOp>(size, arith::ConstantIndexOp::create(b, 1)),
      arith::ConstantIndexOp::create(b, most));
}

Values mask::emitBySize(ImplicitLocOpBuilder &b, ArrayRef<Schedule> schedules,
                        Span lanes, int64_t limit, TypeRange results,
                        function_ref<Values(const Schedule &, Span)> emit) {
  const Schedule &first = schedules.front();
  if (first.longest == 0)
    return emit(first, lanes);
  auto index = [&](int64_t value) -> Value {
    return arith::ConstantIndexOp::create(b, value);
  };
  int64_t longest = first.longest;
  return emitChoice(
      b, emitIsUpTo(b, lanes.end, longest), results,
      [&] {
        return emit(first, {lanes.begin, b.createOrFold<arith::MinSIOp>(
                                             lanes.end, index(longest))});
      },
      [&] {
        // What is left is at most an empty row, which may still fill an output.
        if (limit <= longest)
          return emit(align(schedules.back(), 0), {lanes.begin, lanes.begin});
        return emitBySize(b, schedules.drop_front(), lanes, limit, results,
                          emit);
      });
}

namespace {
class NestEmitter {
public:
  NestEmitter(const TileEmitter &emitter, ArrayRef<Span> spans,
              const NestOptions &options)
      : statement(emitter.statement), b(emitter.b), spans(spans),
        options(options),
        addsOutputLast(statement.isReorderable() && !emitter.schedule.isPlain) {
    for (Output &output : statement.outputs)
      (output.accumulates ? accumulated : direct).push_back(&output);
    for (auto [dim, loop] : llvm::enumerate(emitter.schedule.tiled)) {
      if (statement.isReduced(loop))
        combinedDims.push_back(static_cast<int64_t>(dim));
      else
        keptLoops.push_back(loop);
    }
  }

  /// Enters the loops of `order`, and emits the statement in the innermost.
  Values descend(TileEmitter emitter, ArrayRef<unsigned> order, Values tensors,
                 std::optional<Values> accumulators = std::nullopt) {
    order =
        order.drop_while([&](unsigned loop) { return emitter.isOpen(loop); });
    bool isInside = llvm::all_of(order, [&](unsigned loop) {
      return statement.isReduced(loop) || emitter.isOpen(loop);
    });
    // A short row is combined at once, and needs no partial results.
    const Schedule &schedule = emitter.schedule;
    if (schedule.isShort() && !emitter.isOpen(schedule.getLaneLoop()) &&
        statement.isReduced(schedule.getLaneLoop()))
      isInside = false;
    if (isInside && !accumulators) {
      Values results =
          descend(emitter, order, tensors, startAccumulators(emitter, tensors));
      Values last(llvm::drop_begin(results, tensors.size()));
      results.truncate(tensors.size());
      finishAccumulators(emitter, results, last);
      return results;
    }
    if (order.empty())
      return emitBody(emitter, tensors, *accumulators);

    if (!options.prepare)
      emitter.hoistLoads();
    Values carried = tensors;
    carried.append(accumulators.value_or(Values()));
    auto emitInside = [&](TileEmitter &inner, ValueRange values) {
      std::optional<Values> inside;
      if (accumulators)
        inside = values.drop_front(tensors.size());
      return descend(inner, order, values.take_front(tensors.size()), inside);
    };
    Span span = spans[order[0]];
    if (order[0] == schedule.tiled.front() && carried.empty())
      span.begin = evenOutRows(emitter, span, emitInside);
    // The length of the first tile follows an address, and no result may.
    if (order.size() == 1 && schedule.alignment > 0 &&
        !statement.seesTiles(order[0]))
      if (Value head = emitter.findAlignedIndex(order[0])) {
        head = arith::MinSIOp::create(b, head, span.end);
        carried = emitLoop(emitter, order[0], {span.begin, head}, carried,
                           emitInside);
        span.begin = head;
      }
    return emitLoop(emitter, order[0], span, carried, emitInside);
  }

private:
  /// Where the last tile would have too few rows, emits a lower first one, so
  /// that 7 rows are 4 and 3 rather than 6 and 1. Returns the next row.
  Value evenOutRows(const TileEmitter &emitter, Span rows,
                    function_ref<Values(TileEmitter &, ValueRange)> body) {
    Schedule lower = emitter.schedule;
    unsigned loop = lower.tiled.front();
    int64_t height = std::exchange(lower.steps[loop], options.fewestRows);
    if (options.fewestRows < 2 || options.fewestRows >= height)
      return rows.begin;
    Value fewest = arith::ConstantIndexOp::create(b, options.fewestRows);
    Value step = arith::ConstantIndexOp::create(b, height);
    Value count = b.createOrFold<arith::SubIOp>(rows.end, rows.begin);
    Value isUneven = b.createOrFold<arith::AndIOp>(
        b.createOrFold<arith::CmpIOp>(arith::CmpIPredicate::sgt, count, step),
        emitIsUpTo(b, b.createOrFold<arith::RemUIOp>(count, step),
                   options.fewestRows - 1));
    emitChoice(
        b, isUneven, {},
        [&] {
          TileEmitter inner(emitter, lower);
          inner.enter(loop, {rows.begin, fewest});
          return body(inner, {});
        },
        [] { return Values(); });
    return b.createOrFold<arith::SelectOp>(
        isUneven, b.createOrFold<arith::AddIOp>(rows.begin, fewest),
        rows.begin);
  }

  Access locate(const Output *output, const Values &tensors) const {
    Access access = *output;
    if (!tensors.empty())
      access.memory = tensors[output - statement.outputs.data()];
    return access;
  }

  Part read(TileEmitter &emitter, const Output *output, const Values &tensors) {
    if (output->initial && options.useInitial)
      return {output->initial, {}};
    return emitter.load(locate(output, tensors));
  }

  void write(TileEmitter &emitter, const Output *output, Values &tensors,
             const Part &part) {
    if (Value tensor = emitter.store(locate(output, tensors), part))
      tensors[output - statement.outputs.data()] = tensor;
  }

  /// Where the order is free, the old value joins last, so that the loops need
  /// not wait for it.
  Values startAccumulators(TileEmitter &emitter, const Values &tensors) {
    return llvm::map_to_vector(accumulated, [&](const Output *output) {
      Part start =
          addsOutputLast
              ? Part{arith::ConstantOp::create(b, output->reduction->neutral),
                     {}}
              : read(emitter, output, tensors);
      return emitter.spread(start, keptLoops);
    });
  }

  Value combine(const Reduction &reduction, Value input, Value accumulator) {
    if (keptLoops.empty())
      return reduction.combine(b, input, accumulator);
    return MapOp::create(
               b, reduction.input.getType(), ValueRange{input, accumulator},
               [&](OpBuilder &inner, Location loc, ValueRange both) {
                 YieldOp::create(inner, loc,
                                 reduction.combine(inner, both[0], both[1]));
               })
        .getResult(0);
  }

  void finishAccumulators(TileEmitter &emitter, Values &tensors, Values last) {
    if (addsOutputLast)
      for (auto [output, value] : llvm::zip(accumulated, last))
        value =
            combine(*output->reduction, value,
                    emitter.spread(read(emitter, output, tensors), keptLoops));
    if (!statement.epilogue) {
      for (auto [output, value] : llvm::zip(accumulated, last))
        write(emitter, output, tensors, {value, keptLoops});
      return;
    }
    // Each arm has its own copy of the emitter, which remembers what it emits.
    Part result{last[0], keptLoops};
    emitChoice(
        b,
        options.isComplete ? options.isComplete
                           : arith::ConstantIntOp::create(b, 1, 1),
        {},
        [&] {
          emitEpilogue(emitter, result);
          return Values();
        },
        [&] {
          TileEmitter(emitter).store(*accumulated[0], result);
          return Values();
        });
  }

  Value reduceFreely(const Reduction &reduction, Value input,
                     Value accumulator) {
    if (combinedDims.empty())
      return combine(reduction, input, accumulator);
    auto op = ReduceOp::create(
        b, input, accumulator, combinedDims,
        [&](OpBuilder &inner, Location loc, ValueRange both) {
          YieldOp::create(inner, loc,
                          reduction.combine(inner, both[0], both[1]));
        });
    op.setAssociative(!op.isReorderable());
    return op.getResult(0);
  }

  Values reduceInOrder(TileEmitter &emitter, const Values &accumulators) {
    Values inputs = statement.getCarryInputs();
    // An op needs as many inputs as it has accumulators; spare ones go unused.
    Value spare = inputs.empty()
                      ? statement.getIndex(emitter.schedule.getLaneLoop())
                      : inputs.front();
    inputs.resize(accumulators.size(), spare);
    auto next = llvm::map_to_vector(
        accumulated, [](const Output *output) { return output->next; });
    emitter.prepare(next, [&](Value value) {
      return !statement.isCarried(value) || isa<BlockArgument>(value);
    });
    auto op = ReduceOp::create(
        b, emitter.getTiles(inputs), accumulators, combinedDims,
        [&](OpBuilder &inner, Location loc, ValueRange arguments) {
          IRMapping leaves;
          leaves.map(inputs, arguments);
          for (auto [output, old] :
               llvm::zip(accumulated, arguments.drop_front(inputs.size())))
            leaves.map(output->old, old);
          YieldOp::create(inner, loc, emitter.recompute(inner, next, leaves));
        });
    op.setOrdered(true);
    return op.getResults();
  }

  /// Whether `product` changes along each loop of the tile that it is summed
  /// over.
  bool spansTile(Operation *product, const Schedule &schedule) const {
    return llvm::all_of(combinedDims, [&](int64_t dim) {
      return statement.varies(product->getResult(0), schedule.tiled[dim]);
    });
  }

  Values emitBody(TileEmitter &emitter, Values tensors, Values accumulators) {
    if (options.prepare)
      options.prepare(emitter);
    // Across lanes, a sum of products is partial results and a reduction.
    if (Operation *product = statement.getSummedProduct();
        product &&
        (combinedDims.empty() ||
         (emitter.schedule.isPlain && spansTile(product, emitter.schedule)))) {
      tensors.push_back(
          emitter.addProducts(product, {accumulators[0], keptLoops}));
      return tensors;
    }
    Values wanted;
    for (const Output *output : direct) {
      if (!output->old.use_empty())
        emitter.bind(output->old, read(emitter, output, tensors));
      wanted.push_back(output->next);
    }
    bool isFree = statement.isReorderable();
    for (auto [output, accumulator] : llvm::zip(accumulated, accumulators)) {
      if (isFree) {
        wanted.push_back(output->reduction->input);
      } else if (combinedDims.empty()) {
        emitter.bind(output->old, {accumulator, keptLoops});
        wanted.push_back(output->next);
      }
    }

    // An output may be the memory of an input, so all loads come first.
    Values tiles = emitter.getTiles(wanted);
    Values next(llvm::drop_begin(tiles, direct.size()));
    if (isFree)
      for (auto [output, value, old] :
           llvm::zip(accumulated, next, accumulators))
        value = reduceFreely(*output->reduction, value, old);
    else if (!combinedDims.empty())
      next = reduceInOrder(emitter, accumulators);
    for (auto [output, tile] : llvm::zip(direct, tiles))
      write(emitter, output, tensors, {tile, emitter.schedule.tiled});
    tensors.append(next);
    return tensors;
  }

  Statement &statement;
  ImplicitLocOpBuilder &b;
  ArrayRef<Span> spans;
  const NestOptions &options;
  bool addsOutputLast;
  SmallVector<const Output *> accumulated;
  SmallVector<const Output *> direct;
  SmallVector<int64_t> combinedDims;
  SmallVector<unsigned> keptLoops;
};
} // namespace

Values mask::emitNest(const TileEmitter &emitter, ArrayRef<Span> spans,
                      const NestOptions &options) {
  Values tensors;
  if (emitter.statement.op.hasPureTensorSemantics())
    tensors = emitter.statement.op.getDpsInits();
  return NestEmitter(emitter, spans, options)
      .descend(emitter, emitter.schedule.order, tensors);
}

void mask::emitEpilogue(TileEmitter emitter, Part result) {
  const Output &output = emitter.statement.outputs[0];
  Statement &epilogue = *emitter.statement.epilogue;
  unsigned count = epilogue.getNumLoops();
  if (result.loops.empty())
    result = {emitter.spread(result, count - 1), {count - 1}};
  Schedule schedule;
  schedule.tiled = result.loops;
  schedule.steps.assign(ArrayRef(emitter.schedule.steps).take_front(count));
  schedule.order = llvm::to_vector(llvm::seq(count));
  if (emitter.schedule.isScaled(schedule.getLaneLoop()))
    schedule.scaling = emitter.schedule.scaling;

  // The epilogue reads the tile in place of the memory, and may overwrite it.
  RowBlock block;
  block.held[output.memory] = {result, [&] { emitter.store(output, result); }};
  TileEmitter inner(emitter.b, epilogue, schedule, &block);
  for (unsigned loop : llvm::seq(count))
    inner.enter(loop, emitter.positions[loop]);
  emitNest(inner, {});
  block.held[output.memory].write();
}
