// Sizes are known only at run time, so the plan is made of slots: each holds
// one temporary at a time, and is as large as the largest of them.
//
//   %a = alloc(%n)  %b = alloc(%n)       %all = alloc(max(%n, %m) + %n)
//   dealloc %a                      =>   %a = view %all[0]
//   %c = alloc(%m)                       %b = view %all[max(%n, %m)]
//                                        %c = view %all[0]

#include "Workspace.h"

#include "IR/Traps.h"
#include "Mask/Analysis/IndexRange.h"
#include "Support/Launch.h"
#include "Support/TensorOps.h"
#include "Target/Thresholds.h"
#include "Temporaries.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/OpenMP/OpenMPDialect.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Interfaces/DataLayoutInterfaces.h"

#include <set>

using namespace mlir;
using namespace mlir::mask;

namespace {
struct Temporary {
  /// Its operands are the dynamic sizes.
  Operation *alloc;
  Operation *dealloc;
  /// A bound on its bytes is `factor` times all `sizes`.
  int64_t factor = 0;
  SmallVector<Value> sizes;
  size_t slot = 0;

  MemRefType getType() const {
    return cast<MemRefType>(alloc->getResult(0).getType());
  }

  /// For choosing a slot only.
  double guessBytes() const {
    return static_cast<double>(factor) *
           std::pow(kUsualSize, static_cast<double>(sizes.size()));
  }
};

struct Slot {
  SmallVector<const Temporary *> tenants;
  /// It is free after this op.
  Operation *end = nullptr;
  double bytes = 0;
};

/// Computes sizes before an op that comes ahead of them.
class SizeHoister {
public:
  explicit SizeHoister(Operation *start)
      : start(start),
        hasAssertions(!start->getBlock()->getOps<cf::AssertOp>().empty()) {}

  bool canHoist(Value size, int depth = 0) {
    if (auto known = answers.find(size); known != answers.end())
      return known->second;
    Operation *op = size.getDefiningOp();
    bool isArithmetic = op && op->getNumRegions() == 0 && isPure(op) &&
                        !mayTrap(op) && size.getType().isIntOrIndex();
    // The size of an array is sane. Any other number may be far too large until
    // an assertion has looked at it.
    bool answer =
        (isEarly(size) &&
         (!hasAssertions || isa<MemRefType>(size.getType()))) ||
        (isArithmetic && depth < kDeepestSize &&
         llvm::all_of(
             op->getOperands(),
             [&](Value operand) { return canHoist(operand, depth + 1); }));
    return answers[size] = answer;
  }

  Value hoist(OpBuilder &b, Value size) {
    if (!isEarly(size) && !copies.contains(size)) {
      for (Value operand : size.getDefiningOp()->getOperands())
        hoist(b, operand);
      b.clone(*size.getDefiningOp(), copies);
    }
    return copies.lookupOrDefault(size);
  }

private:
  bool isEarly(Value value) const {
    Operation *op = value.getDefiningOp();
    if (value.getParentBlock() == start->getBlock())
      return !op || op->isBeforeInBlock(start);
    return !start->getBlock()->findAncestorOpInBlock(
        op ? *op : *value.getParentBlock()->getParentOp());
  }

  Operation *start;
  bool hasAssertions;
  DenseMap<Value, bool> answers;
  IRMapping copies;
};
} // namespace

/// The outermost of the loops right around `op`, or `op` itself.
static Operation *skipLoops(Operation *op) {
  while (isa<scf::ForOp, scf::ParallelOp, omp::LoopNestOp, omp::WsloopOp>(
      op->getParentOp()))
    op = op->getParentOp();
  return op;
}

/// Fills in the bound on the bytes of `temporary`, if there is one.
static bool findBound(Temporary &temporary, SizeHoister &hoister) {
  MemRefType type = temporary.getType();
  // LLVM rounds an odd width up.
  uint64_t factor = llvm::PowerOf2Ceil(
      DataLayout::closest(temporary.alloc).getTypeSize(type.getElementType()));
  for (OpFoldResult size :
       getMixedValues(type.getShape(), temporary.alloc->getOperands(),
                      type.getContext())) {
    auto value = dyn_cast<Value>(size);
    int64_t most =
        value ? getIndexRange(value).max : *getConstantIntValue(size);
    if (value && hoister.canHoist(value))
      temporary.sizes.push_back(value);
    else if (!value || (most >= 0 && most <= kLargestAssumedSize))
      factor = llvm::SaturatingMultiply<uint64_t>(factor, most);
    else
      return false;
  }
  temporary.factor = static_cast<int64_t>(factor);
  return factor <= INT64_MAX / 2;
}

/// Gives each temporary, in their order, the free slot that is closest in size.
static SmallVector<Slot> assignSlots(MutableArrayRef<Temporary> temporaries) {
  SmallVector<Slot> slots;
  for (Temporary &temporary : temporaries) {
    double bytes = temporary.guessBytes();
    double least = INFINITY;
    temporary.slot = slots.size();
    for (size_t k = slots.size() - std::min(slots.size(), kMostSearchedSlots);
         k < slots.size(); ++k) {
      double distance = std::abs(slots[k].bytes - bytes);
      if (distance < least &&
          slots[k].end->isBeforeInBlock(skipLoops(temporary.alloc))) {
        least = distance;
        temporary.slot = k;
      }
    }
    Slot &slot = temporary.slot < slots.size() ? slots[temporary.slot]
                                               : slots.emplace_back();
    slot.tenants.push_back(&temporary);
    slot.end = skipLoops(temporary.dealloc);
    slot.bytes = std::max(slot.bytes, bytes);
  }
  return slots;
}

/// Memory of the host or of the device, as `model` allocates.
static Value allocate(ImplicitLocOpBuilder &b, Value bytes, Operation *model) {
  if (isa<gpu::AllocOp>(model))
    return allocateOnDevice(
        b, MemRefType::get(ShapedType::kDynamic, b.getI8Type()), bytes);
  auto alloc =
      memref::AllocOp::create(b, getAsOpFoldResult(bytes), b.getI8Type());
  alloc.setAlignment(kStorageAlignment);
  return alloc;
}

static void layOut(MutableArrayRef<Temporary> temporaries, Operation *start,
                   SizeHoister &hoister) {
  SmallVector<Slot> slots = assignSlots(temporaries);
  ImplicitLocOpBuilder b(start->getLoc(), start);
  auto index = [&](int64_t value) -> Value {
    return arith::ConstantIndexOp::create(b, value);
  };
  // Before any new op makes the block number its ops again.
  Operation *last =
      llvm::max_element(slots, [](const Slot &lhs, const Slot &rhs) {
        return lhs.end->isBeforeInBlock(rhs.end);
      })->end;
  SmallVector<Value> offsets{index(0)};
  for (const Slot &slot : slots) {
    Value most = offsets.front();
    std::set<std::pair<int64_t, SmallVector<void *>>> seen;
    for (const Temporary *tenant : slot.tenants) {
      if (!seen.emplace(tenant->factor,
                        llvm::map_to_vector(tenant->sizes,
                                            [](Value size) {
                                              return size.getAsOpaquePointer();
                                            }))
               .second)
        continue;
      Value bytes = index(tenant->factor);
      for (Value size : tenant->sizes)
        bytes = b.createOrFold<arith::MulIOp>(hoister.hoist(b, size), bytes);
      most = b.createOrFold<arith::MaxSIOp>(bytes, most);
    }
    Value end = b.createOrFold<arith::AddIOp>(offsets.back(), most);
    offsets.push_back(b.createOrFold<arith::AndIOp>(
        b.createOrFold<arith::AddIOp>(end, index(kStorageAlignment - 1)),
        index(-kStorageAlignment)));
  }
  Value workspace = allocate(b, offsets.back(), temporaries[0].alloc);
  b.setInsertionPointAfter(last);
  b.clone(*temporaries[0].dealloc)->setOperand(0, workspace);

  for (Temporary &temporary : temporaries) {
    IRRewriter rewriter(temporary.alloc);
    rewriter.eraseOp(temporary.dealloc);
    rewriter.replaceOpWithNewOp<memref::ViewOp>(
        temporary.alloc, temporary.getType(), workspace,
        offsets[temporary.slot], temporary.alloc->getOperands());
  }
}

void mask::shareWorkspaces(
    ArrayRef<Operation *> allocs,
    function_ref<void(Operation *, Region &)> serialize) {
  llvm::MapVector<Block *, SmallVector<Temporary>> blocks;
  for (Operation *alloc : allocs) {
    auto type = cast<MemRefType>(alloc->getResult(0).getType());
    auto onHost = dyn_cast<memref::AllocOp>(alloc);
    if (Operation *dealloc = findDeallocInBlock(alloc);
        dealloc && type.getLayout().isIdentity() && !type.getMemorySpace() &&
        isa<IntegerType, IndexType, FloatType, ComplexType>(
            type.getElementType()) &&
        (!onHost || onHost.getAlignment().value_or(1) <= kStorageAlignment))
      blocks[skipLoops(alloc)->getBlock()].push_back({alloc, dealloc, 0, {}});
  }
  for (auto &[block, all] : blocks) {
    // A loop may be replaced as it is made sequential, so the place is marked.
    OpBuilder b(skipLoops(all.front().alloc));
    Operation *start =
        arith::ConstantIndexOp::create(b, all.front().alloc->getLoc(), 0);
    SizeHoister hoister(start);
    SmallVector<Temporary> shared;
    for (Temporary &temporary : all)
      if (findBound(temporary, hoister)) {
        serialize(temporary.alloc, *block->getParent());
        shared.push_back(temporary);
      }
    if (shared.size() > 1 ||
        (shared.size() == 1 && shared[0].alloc->getBlock() != block))
      layOut(shared, start, hoister);
    start->erase();
  }
}
