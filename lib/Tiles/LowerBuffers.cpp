// Expects buffers and views anywhere a value goes, and leaves memrefs.
//
// A buffer is a reference to storage and to one valid shape, so it becomes two
// memrefs that travel together. The shape is clamped when it is written, and
// read anew by each op that needs it, so every copy of the reference sees each
// change. Cells whose accesses are all in sight then become SSA values.

#include "Memory.h"
#include "ShapeCells.h"

#include "Analysis/Domain.h"
#include "IR/Indices.h"
#include "Mask/Transforms/Passes.h"
#include "Support/SplitTypes.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

namespace mlir::mask {
#define GEN_PASS_DEF_LOWERBUFFERSPASS
#include "Mask/Transforms/Passes.h.inc"
} // namespace mlir::mask

using namespace mlir;
using namespace mlir::mask;
using namespace mlir::mask::tiles;

namespace {

/// What a buffer becomes.
struct Buffer {
  explicit Buffer(ValueRange parts) : storage(parts[0]), cell(parts[1]) {}

  ArrayRef<int64_t> getCapacity() const {
    return cast<MemRefType>(storage.getType()).getShape();
  }

  Indices readShape(MemoryBuilder &b) const {
    Indices shape;
    // The minimum changes nothing, but lets later passes see the bound.
    for (auto [dim, capacity] : llvm::enumerate(getCapacity()))
      shape.push_back(b.min(memref::LoadOp::create(b, cell, b.index(dim)),
                            b.index(capacity)));
    return shape;
  }

  /// Without `sizes`, the shape is the capacity.
  void writeShape(MemoryBuilder &b, ValueRange sizes) const {
    for (auto [dim, capacity] : llvm::enumerate(b.indices(getCapacity()))) {
      Value extent = sizes.empty() ? capacity : b.clamp(sizes[dim], capacity);
      memref::StoreOp::create(b, extent, cell, b.index(dim));
    }
  }

  Value getValidPart(MemoryBuilder &b) const {
    return b.subview(storage, b.zeros(getCapacity().size()), readShape(b));
  }

  Value storage;
  Value cell;
};

} // namespace

static MemRefType getCellType(BufferType type) {
  return MemRefType::get(type.getRank(), IndexType::get(type.getContext()));
}

static void lowerAccess(MemoryBuilder &b, AccessOpInterface access,
                        const Buffer &buffer) {
  access.getMemoryMutable().set(buffer.storage);
  if (access.getInBounds())
    return;
  if (!llvm::all_of(access.getOffsets(), isZeroInteger) ||
      access.getSpannedDims().size() != buffer.getCapacity().size()) {
    access.getMemoryMutable().set(buffer.getValidPart(b));
    return;
  }
  // At the origin the valid shape is just a size, and needs no view.
  Indices sizes = buffer.readShape(b);
  for (auto [extent, size] : llvm::zip(sizes, access.getSizes()))
    extent = b.min(size, extent);
  access.getSizesMutable().assign(sizes);
  access.setInBounds(true);
}

static Value lowerView(MemoryBuilder &b, TileViewOp op, ValueRange source) {
  Value memref =
      source.size() == 1 ? source.front() : Buffer(source).getValidPart(b);
  Window window =
      b.getWindow(memref, op.getOffsets(), op.getSizes(),
                  llvm::to_vector(llvm::seq<int64_t>(op.getSizes().size())));
  return b.createOrFold<memref::CastOp>(
      op.getType(), b.subview(memref, window.offsets, window.sizes));
}

namespace {

/// Lowers each op that makes, changes or reads a buffer.
class LowerBufferOp : public ConversionPattern {
public:
  LowerBufferOp(const TypeConverter &converter, MLIRContext *context,
                SmallVectorImpl<memref::AllocaOp> &cells)
      : ConversionPattern(converter, MatchAnyOpTypeTag(), 1, context),
        cells(cells) {}

  LogicalResult
  matchAndRewrite(Operation *op, ArrayRef<ValueRange> operands,
                  ConversionPatternRewriter &rewriter) const override {
    MemoryBuilder b(op->getLoc(), rewriter);
    SmallVector<Value> results;
    if (auto access = dyn_cast<AccessOpInterface>(op)) {
      Buffer buffer(operands[access.getMemoryMutable().getOperandNumber()]);
      rewriter.modifyOpInPlace(op, [&] { lowerAccess(b, access, buffer); });
      return success();
    }
    if (std::optional<IndexedAccess> access = IndexedAccess::match(op)) {
      // An index in range of the valid shape is one of the storage. But a whole
      // row ends where that shape does.
      Buffer buffer(operands[access->memory->getOperandNumber()]);
      Value memory = hasDomain(op) ? buffer.storage : buffer.getValidPart(b);
      rewriter.modifyOpInPlace(op, [&] { access->memory->set(memory); });
      return success();
    }
    if (auto set = dyn_cast<SetValidShapeOp>(op)) {
      Buffer(operands[0]).writeShape(b, set.getSizes());
      rewriter.eraseOp(op);
      return success();
    }
    if (auto alloc = dyn_cast<AllocTileOp>(op)) {
      BufferType type = alloc.getType();
      results.push_back(b.allocate(type.getStorageType()));
      results.push_back(
          cells.emplace_back(memref::AllocaOp::create(b, getCellType(type))));
      Buffer(results).writeShape(b, alloc.getSizes());
    } else if (auto dim = dyn_cast<ValidDimOp>(op)) {
      results.push_back(Buffer(operands[0]).readShape(b)[dim.getDimension()]);
    } else if (auto view = dyn_cast<TileViewOp>(op)) {
      results.push_back(lowerView(b, view, operands[0]));
    } else {
      return rewriter.notifyMatchFailure(op, "not an op on buffers");
    }
    rewriter.replaceOpWithMultiple(op, {results});
    return success();
  }

private:
  SmallVectorImpl<memref::AllocaOp> &cells;
};

struct LowerBuffers : mask::impl::LowerBuffersPassBase<LowerBuffers> {
  void runOnOperation() override {
    TypeConverter converter;
    converter.addConversion([](Type type) { return type; });
    converter.addConversion([](BufferType type, SmallVectorImpl<Type> &parts) {
      parts.push_back(type.getStorageType());
      parts.push_back(getCellType(type));
      return success();
    });

    ConversionTarget target(getContext());
    target.addIllegalOp<TileViewOp>();

    SmallVector<memref::AllocaOp> cells;
    RewritePatternSet patterns(&getContext());
    patterns.add<LowerBufferOp>(converter, &getContext(), cells);
    if (failed(
            splitTypes(getOperation(), converter, target, std::move(patterns))))
      return signalPassFailure();

    promoteShapeCells(getOperation(), cells);
  }
};

} // namespace
