// Expects linalg ops on memrefs. Leaves each fusion group as a call of a
// private function, its kernel. Equal groups share one kernel, so twelve equal
// layers are compiled once, and the later passes take the kernels on several
// threads.
//
// A group stays where it is if a call would cost more than it saves: in a loop,
// where its code depends on what is known of the loop; if it is tiny; or if it
// is all that its function does, unless it is a contraction that has a twin.

#include "Analysis/Aliasing.h"
#include "ChooseSchedules.h"
#include "Contraction.h"
#include "Mask/Conversion/Passes.h"
#include "Support/Internal.h"
#include "Support/TensorOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/Utils/MemRefUtils.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Transforms/RegionUtils.h"

#include <map>

namespace mlir::mask {
#define GEN_PASS_DEF_OUTLINEKERNELSPASS
#include "Mask/Conversion/Passes.h.inc"
} // namespace mlir::mask

using namespace mlir;
using namespace mlir::mask;

namespace {
/// A group that may become a call.
struct Candidate {
  /// In their order. The call takes the place of `last`.
  SmallVector<Operation *> ops;
  Operation *last;
  bool isContraction;
  SmallVector<Value> arguments;
  /// A number that the candidates with equal kernels share.
  size_t kernel = 0;
};

struct Kernel {
  OwningOpRef<func::FuncOp> function;
  int numCandidates = 0;
  /// The function, once it is in the module.
  func::FuncOp placed;
};
} // namespace

static bool isTiny(const FusionGroup &group) {
  uint64_t iterations = 1;
  for (int64_t limit : group.getRoot().limits)
    iterations = llvm::SaturatingMultiply<uint64_t>(iterations, limit);
  return iterations <= kMostInlineIterations;
}

/// The function in which `block` runs at most once a call, or null.
static func::FuncOp getStraightFunction(Block *block) {
  Operation *parent = block->getParentOp();
  while (isa<scf::IfOp>(parent))
    parent = parent->getParentOp();
  auto function = dyn_cast<func::FuncOp>(parent);
  return function && function.getBody().hasOneBlock() ? function : nullptr;
}

/// Whether `op` is a loop over blocks of rows: it runs several reductions on
/// memrefs, and beside them only upstream's plain ops.
static bool isBlockedChain(Operation *op) {
  auto loop = dyn_cast<scf::ParallelOp>(op);
  if (!loop || loop.getNumResults() > 0 || !getStraightFunction(op->getBlock()))
    return false;
  int reductions = 0;
  WalkResult result = op->walk<WalkOrder::PreOrder>([&](Operation *inner) {
    auto structured = dyn_cast<linalg::LinalgOp>(inner);
    if (structured && structured.hasPureBufferSemantics()) {
      reductions += structured.getNumReductionLoops() > 0;
      return WalkResult::skip();
    }
    return isa_and_present<affine::AffineDialect, arith::ArithDialect,
                           memref::MemRefDialect, scf::SCFDialect>(
               inner->getDialect())
               ? WalkResult::advance()
               : WalkResult::interrupt();
  });
  return !result.wasInterrupted() && reductions > 1;
}

/// Adds the storage that only the ops of `candidate` use. Fusion can shrink
/// that to a few rows, or keep it in registers, but only if it sees all uses.
static void adoptTemporaries(Candidate &candidate) {
  Block *block = candidate.last->getBlock();
  SetVector<Operation *> ops(llvm::from_range, candidate.ops);
  for (Operation *op : candidate.ops) {
    for (Value operand : op->getOperands()) {
      Operation *alloc = operand.getDefiningOp();
      if (!isa_and_present<memref::AllocOp, memref::AllocaOp>(alloc) ||
          alloc->getBlock() != block ||
          !llvm::all_of(alloc->getUsers(), [&](Operation *user) {
            return user->getBlock() == block &&
                   (ops.contains(user) || isa<memref::DeallocOp>(user));
          }))
        continue;
      ops.insert(alloc);
      ops.insert_range(alloc->getUsers());
    }
  }
  candidate.ops = ops.takeVector();
  llvm::sort(candidate.ops, [](Operation *lhs, Operation *rhs) {
    return lhs->isBeforeInBlock(rhs);
  });
}

/// The type in which a kernel takes `value`. Its offset is left open, so that
/// slices at different places share a kernel.
static Type getParameterType(Value value) {
  auto type = dyn_cast<MemRefType>(value.getType());
  auto layout = type ? dyn_cast<StridedLayoutAttr>(type.getLayout()) : nullptr;
  if (!layout)
    return value.getType();
  return MemRefType(MemRefType::Builder(type).setLayout(StridedLayoutAttr::get(
      type.getContext(), ShapedType::kDynamic, layout.getStrides())));
}

/// Copies the ops of `candidate` into a new function, and finds its arguments.
static OwningOpRef<func::FuncOp> createKernel(Candidate &candidate) {
  SetVector<Value> inputs;
  for (Operation *op : candidate.ops) {
    inputs.insert_range(op->getOperands());
    getUsedValuesDefinedAbove(op->getRegions(), inputs);
  }
  SmallVector<Operation *> constants;
  for (Value input : inputs) {
    Operation *source = input.getDefiningOp();
    if (source && source->hasTrait<OpTrait::ConstantLike>())
      constants.push_back(source);
    else if (!llvm::is_contained(candidate.ops, source))
      candidate.arguments.push_back(input);
  }

  ImplicitLocOpBuilder b(candidate.last->getLoc(),
                         candidate.last->getContext());
  auto function = func::FuncOp::create(
      b, "kernel",
      b.getFunctionType(
          llvm::map_to_vector(candidate.arguments, getParameterType), {}));
  b.setInsertionPointToEnd(function.addEntryBlock());
  IRMapping mapping;
  mapping.map(candidate.arguments, function.getArguments());
  for (Operation *op : llvm::concat<Operation *>(constants, candidate.ops))
    b.clone(*op, mapping);
  func::ReturnOp::create(b);

  // The kernel keeps what is known here of the memory that it writes.
  DenseSet<Value> written;
  for (Operation *op : candidate.ops)
    for (auto structured : collectOps<linalg::LinalgOp>(op))
      for (Value output : structured.getDpsInits()) {
        written.insert(output);
        if (auto slice = output.getDefiningOp<memref::SubViewOp>())
          written.insert(slice.getSource());
      }
  for (auto [k, argument] : llvm::enumerate(candidate.arguments))
    if (written.contains(argument) &&
        llvm::none_of(candidate.arguments, [&, own = argument](Value other) {
          return other != own && isa<BaseMemRefType>(other.getType()) &&
                 mayAlias(own, other);
        }))
      function.setArgAttr(k, kDistinctAttr, b.getUnitAttr());
  return function;
}

/// Equal for equal kernels.
static size_t hash(func::FuncOp function) {
  llvm::hash_code code = hash_value(function.getFunctionType());
  function.getBody().walk([&](Operation *op) {
    code = hash_combine(code, OperationEquivalence::computeHash(
                                  op, OperationEquivalence::ignoreHashValue,
                                  OperationEquivalence::ignoreHashValue,
                                  OperationEquivalence::IgnoreLocations));
  });
  return code;
}

namespace {
/// Outlines the groups of one module.
class Outliner {
public:
  Outliner(ModuleOp module, const CPURules &rules) : symbols(module) {
    for (auto function : module.getOps<func::FuncOp>())
      for (const auto &ops : getOpsByBlock(function)) {
        Operation *parent = ops.front()->getParentOp();
        if (getStraightFunction(ops.front()->getBlock()))
          addCandidates(function, ops, rules);
        else if (isBlockedChain(parent))
          add(function, {{parent}, parent, /*isContraction=*/true, {}});
      }
  }

  void run();

private:
  void addCandidates(func::FuncOp function, ArrayRef<linalg::LinalgOp> ops,
                     const CPURules &rules);
  void add(func::FuncOp function, Candidate candidate);
  size_t findKernel(OwningOpRef<func::FuncOp> function);
  void replaceWithCall(const Candidate &candidate, func::FuncOp caller);

  SymbolTable symbols;
  llvm::MapVector<func::FuncOp, SmallVector<Candidate>> candidates;
  std::vector<Kernel> kernels;
  std::multimap<size_t, size_t> kernelsByHash;
};
} // namespace

size_t Outliner::findKernel(OwningOpRef<func::FuncOp> function) {
  size_t code = hash(*function);
  for (auto [unused, number] :
       llvm::make_range(kernelsByHash.equal_range(code)))
    if (OperationEquivalence::isEquivalentTo(
            *kernels[number].function, *function,
            OperationEquivalence::IgnoreLocations))
      return number;
  kernelsByHash.emplace(code, kernels.size());
  kernels.push_back({std::move(function), 0, nullptr});
  return kernels.size() - 1;
}

void Outliner::addCandidates(func::FuncOp function,
                             ArrayRef<linalg::LinalgOp> ops,
                             const CPURules &rules) {
  SmallVector<Candidate> found;
  {
    FusionPlan plan(ops, rules);
    for (const FusionGroup &group : plan.getGroups())
      if (group.getRoot().op.hasPureBufferSemantics() && !isTiny(group))
        found.push_back({group.getOps(),
                         group.statements.back()->op,
                         matchContraction(group.getRoot()).has_value(),
                         {}});
  }
  // The plan is gone, and with it the uses of memory in its statements.
  for (Candidate &candidate : found) {
    adoptTemporaries(candidate);
    add(function, candidate);
  }
}

void Outliner::add(func::FuncOp function, Candidate candidate) {
  candidate.kernel = findKernel(createKernel(candidate));
  ++kernels[candidate.kernel].numCandidates;
  candidates[function].push_back(std::move(candidate));
}

void Outliner::replaceWithCall(const Candidate &candidate,
                               func::FuncOp caller) {
  ImplicitLocOpBuilder b(candidate.last->getLoc(), candidate.last);
  Kernel &kernel = kernels[candidate.kernel];
  if (!kernel.placed) {
    kernel.placed = kernel.function.release();
    kernel.placed.setName(
        (caller.getName() + ".kernel" + Twine(candidate.kernel)).str());
    makeInternal(kernel.placed);
    symbols.insert(kernel.placed, caller->getIterator());
  }
  SmallVector<Value> arguments = candidate.arguments;
  for (Value &argument : arguments)
    if (Type type = getParameterType(argument); type != argument.getType())
      argument = memref::CastOp::create(b, type, argument);
  func::CallOp::create(b, kernel.placed, arguments);
  for (Operation *op : llvm::reverse(candidate.ops))
    op->erase();
}

void Outliner::run() {
  for (auto &[function, own] : candidates)
    for (const Candidate &candidate : own)
      if (own.size() > 1 || (candidate.isContraction &&
                             kernels[candidate.kernel].numCandidates > 1))
        replaceWithCall(candidate, function);
}

namespace {
struct OutlineKernels : mask::impl::OutlineKernelsPassBase<OutlineKernels> {
  void runOnOperation() override {
    // The later passes see only what is in functions.
    for (const auto &ops : getOpsByBlock(getOperation()))
      for (linalg::LinalgOp op : ops)
        if (failed(checkTileSizes(op)))
          return signalPassFailure();
    for (auto module : collectOps<ModuleOp>(getOperation())) {
      FailureOr<Target> target = Target::get(module);
      if (failed(target))
        return signalPassFailure();
      Outliner(module, CPURules(*target)).run();
    }
  }
};
} // namespace
