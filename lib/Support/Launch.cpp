#include "Launch.h"

#include "Mask/IR/MaskOps.h"
#include "Target/Thresholds.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/FunctionCallUtils.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::mask;

/// What a tensor descriptor needs; nothing else on the host needs more.
constexpr int64_t kHostAlignment = 64;

static Value countTrips(ImplicitLocOpBuilder &b, const GridLoop &loop) {
  Value end = b.createOrFold<arith::MaxSIOp>(loop.end, loop.begin);
  return b.createOrFold<arith::CeilDivUIOp>(
      b.createOrFold<arith::SubIOp>(end, loop.begin), loop.step);
}

Value mask::countIterations(ImplicitLocOpBuilder &b, ArrayRef<GridLoop> loops) {
  Value count = arith::ConstantIndexOp::create(b, 1);
  for (const GridLoop &loop : loops)
    count = b.createOrFold<arith::MulIOp>(countTrips(b, loop), count);
  return count;
}

/// Leaves `b` in the kernel.
static gpu::LaunchOp launch(ImplicitLocOpBuilder &b, Value blocks,
                            Value threads) {
  Value one = arith::ConstantIndexOp::create(b, 1);
  auto op = gpu::LaunchOp::create(b, blocks, one, one, threads, one, one);
  b.setInsertionPointToEnd(&op.getBody().front());
  b.setInsertionPoint(gpu::TerminatorOp::create(b));
  return op;
}

void mask::launchFor(ImplicitLocOpBuilder &b, Value iterations, int64_t threads,
                     function_ref<void(gpu::LaunchOp)> body) {
  auto index = [&](int64_t value) -> Value {
    return arith::ConstantIndexOp::create(b, value);
  };
  Value width = index(threads);
  Value blocks = b.createOrFold<arith::MinUIOp>(
      b.createOrFold<arith::CeilDivUIOp>(iterations, width),
      index(kMostBlocks));
  auto ifAny =
      scf::IfOp::create(b, arith::CmpIOp::create(b, arith::CmpIPredicate::ne,
                                                 iterations, index(0)));
  OpBuilder::InsertionGuard restore(b);
  b.setInsertionPointToStart(ifAny.thenBlock());
  body(launch(b, blocks, width));
}

scf::ForOp mask::launchGrid(ImplicitLocOpBuilder &b, ArrayRef<GridLoop> loops,
                            int64_t threads,
                            function_ref<void(ValueRange)> body) {
  scf::ForOp strided;
  launchFor(b, countIterations(b, loops), threads, [&](gpu::LaunchOp op) {
    strided = strideOver(b, op, loops, threads, body);
  });
  return strided;
}

scf::ForOp mask::strideOver(ImplicitLocOpBuilder &b, gpu::LaunchOp op,
                            ArrayRef<GridLoop> loops, int64_t threads,
                            function_ref<void(ValueRange)> body) {
  OpBuilder::InsertionGuard restore(b);
  // The host computes these, and the kernel takes them as parameters.
  OpBuilder::InsertPoint inKernel = b.saveInsertionPoint();
  b.setInsertionPoint(op);
  SmallVector<Value> trips = llvm::map_to_vector(
      loops, [&](const GridLoop &loop) { return countTrips(b, loop); });
  Value count = countIterations(b, loops);
  Value width = arith::ConstantIndexOp::create(b, threads);
  b.restoreInsertionPoint(inKernel);
  Value first = b.createOrFold<arith::MulIOp>(op.getBlockIds().x, width);
  if (threads > 1)
    first = arith::AddIOp::create(b, first, op.getThreadIds().x);
  auto strided = scf::ForOp::create(
      b, first, count,
      b.createOrFold<arith::MulIOp>(op.getGridSize().x, width));
  strided->setAttr(kIndependentAttr, b.getUnitAttr());

  b.setInsertionPointToStart(strided.getBody());
  SmallVector<Value> indices(loops.size());
  Value rest = strided.getInductionVar();
  for (size_t k : llvm::reverse(llvm::seq(loops.size()))) {
    Value trip = rest;
    if (k > 0) {
      trip = b.createOrFold<arith::RemUIOp>(rest, trips[k]);
      rest = b.createOrFold<arith::DivUIOp>(rest, trips[k]);
    }
    Value at = b.createOrFold<arith::AddIOp>(
        b.createOrFold<arith::MulIOp>(trip, loops[k].step), loops[k].begin);
    // Changes nothing, but tells later passes that an offset is not negative.
    indices[k] = arith::MaxSIOp::create(b, at, loops[k].begin);
  }
  body(indices);
  return strided;
}

gpu::LaunchOp mask::launchAlone(Operation *first, Operation *last) {
  ImplicitLocOpBuilder b(first->getLoc(), first);
  Value one = arith::ConstantIndexOp::create(b, 1);
  gpu::LaunchOp op = launch(b, one, one);
  b.getBlock()->getOperations().splice(
      b.getInsertionPoint(), first->getBlock()->getOperations(),
      first->getIterator(), std::next(last->getIterator()));
  return op;
}

Value mask::allocateOnDevice(ImplicitLocOpBuilder &b, MemRefType type,
                             ValueRange sizes, ValueRange symbols) {
  return gpu::AllocOp::create(b, type, Type(), ValueRange(), sizes, symbols)
      .getMemref();
}

Operation *mask::freeOnDevice(ImplicitLocOpBuilder &b, Value memory) {
  return gpu::DeallocOp::create(b, Type(), ValueRange(), memory);
}

Value mask::allocateForCall(ImplicitLocOpBuilder &b, MemRefType type,
                            func::FuncOp function) {
  OpBuilder::InsertionGuard restore(b);
  b.setInsertionPointToStart(&function.front());
  Value memory = allocateOnDevice(b, type);
  for (Block &block : function)
    if (isa<func::ReturnOp>(block.back())) {
      b.setInsertionPoint(&block.back());
      freeOnDevice(b, memory);
    }
  return memory;
}

void mask::transfer(ImplicitLocOpBuilder &b, Value from, Value to) {
  gpu::MemcpyOp::create(b, Type(), ValueRange(), to, from);
}

Value mask::callRuntime(ImplicitLocOpBuilder &b, StringRef name,
                        ValueRange operands, Type result) {
  FailureOr<LLVM::LLVMFuncOp> callee = LLVM::lookupOrCreateFn(
      b, b.getBlock()->getParentOp()->getParentOfType<ModuleOp>(), name,
      SmallVector<Type>(operands.getTypes()),
      result ? result : b.getType<LLVM::LLVMVoidType>());
  // The name is taken, which is reported. The verifier then stops the pipeline.
  if (failed(callee))
    return LLVM::CallOp::create(b, result ? TypeRange(result) : TypeRange(),
                                name, operands)
        .getResult();
  return LLVM::CallOp::create(b, *callee, operands).getResult();
}

Value mask::allocateOnHost(ImplicitLocOpBuilder &b, MemRefType type) {
  OpBuilder::InsertionGuard restore(b);
  Region *region = b.getBlock()->getParent();
  while (!region->getParentOp()->hasTrait<OpTrait::IsIsolatedFromAbove>())
    region = region->getParentRegion();
  b.setInsertionPointToStart(&region->front());
  return memref::AllocaOp::create(b, type, b.getI64IntegerAttr(kHostAlignment));
}
