// Builders, verifiers and effects of the ops in AccessOps.td and AtomicOps.td.

#include "Mask/IR/MaskOps.h"

#include "Indices.h"
#include "Verification.h"
#include "mlir/IR/Builders.h"

using namespace mlir;
using namespace mlir::mask;

using Effects = SmallVectorImpl<MemoryEffects::EffectInstance>;

/// A tensor or a tile is a value, so an access to one has no effect.
template <typename Effect>
static void addEffect(Effects &effects, OpOperand &memory) {
  if (!isa<TensorType, TileType>(memory.get().getType()))
    effects.emplace_back(Effect::get(), &memory);
}

/// A write to a buffer also reads its valid shape.
static void addWriteEffects(Effects &effects, OpOperand &dest) {
  if (isa<BufferType>(dest.get().getType()))
    addEffect<MemoryEffects::Read>(effects, dest);
  addEffect<MemoryEffects::Write>(effects, dest);
}

/// An access that guards itself can run anywhere its tensor exists.
static Speculation::Speculatability getAccessSpeculation(AccessOpInterface op) {
  return isa<TensorType>(op.getMemory().getType()) && !op.getInBounds()
             ? Speculation::Speculatable
             : Speculation::NotSpeculatable;
}

/// The `dims` attribute, which is left out if it names the trailing ones.
static DenseI64ArrayAttr buildDims(OpBuilder &builder, ArrayRef<int64_t> dims,
                                   int64_t rank) {
  int64_t count = dims.size();
  if (llvm::equal(dims, llvm::seq(rank - count, rank)))
    return {};
  return builder.getDenseI64ArrayAttr(dims);
}

template <typename Op>
static LogicalResult verifyElementsAndMask(Op op) {
  Type memory = op.getMemoryMutable().get().getType();
  if (getElementTypeOf(memory) != op.getTileType().getElementType())
    return op.emitOpError("expects the tile to have the elements of ")
           << memory << ", but got " << op.getTileType();
  return verifyExtraMask(op, op.getMaskDimsAttr());
}

template <typename Op>
static LogicalResult verifyAccess(Op op) {
  Type memory = op.getMemory().getType();
  TileType tile = op.getTileType();
  int64_t rank = getShapeOf(memory).size();
  if (failed(verifyOnePerDim(op, "offset", op.getOffsets().size(), memory)))
    return failure();
  if (tile.getRank() > rank)
    return op.emitOpError("expects a tile of at most the rank of ")
           << memory << ", but got " << tile;
  if (!op.getSizes().empty() &&
      failed(verifyOnePerDim(op, "size", op.getSizes().size(), tile)))
    return failure();
  if (auto dims = op.getDims())
    if (failed(verifyOnePerDim(op, "entry of dims", dims->size(), tile)) ||
        failed(verifyDimList(op, "dims", *dims, rank)))
      return failure();
  return verifyElementsAndMask(op);
}

template <typename Op>
static LogicalResult verifyIndexedAccess(Op op) {
  Type memory = op.getMemoryMutable().get().getType();
  if (failed(verifyOnePerDim(op, "index", op.getIndices().size(), memory)))
    return failure();
  if (llvm::none_of(op.getIndices().getTypes(), llvm::IsaPred<TileType>))
    return op.emitOpError("expects at least one index to be a tile");
  TileType whole = op.getTileType();
  size_t rows = countRowDims(whole, op.getIndices());
  for (Type type : op.getIndices().getTypes()) {
    auto tile = dyn_cast<TileType>(type);
    if (tile && (tile.getShape() != whole.getShape().drop_back(rows) ||
                 !tile.getElementType().isIntOrIndex()))
      return op.emitOpError("expects integer indices with the capacity of ")
             << whole << " or of its leading dimensions, but got " << tile;
  }
  if (llvm::any_of(op.getIndices().take_back(rows).getTypes(),
                   llvm::IsaPred<TileType>))
    return op.emitOpError("expects scalars as the last ")
           << rows << " indices, along which the rows of " << whole << " run";
  return verifyElementsAndMask(op);
}

/// The result type of a write to `dest`: null unless that is a tensor.
static Type getUpdatedType(Value dest) {
  return dyn_cast<RankedTensorType>(dest.getType());
}

void LoadOp::build(OpBuilder &builder, OperationState &state, TileType type,
                   Value source, ValueRange offsets, ValueRange sizes,
                   ArrayRef<int64_t> dims, bool inBounds) {
  build(builder, state, type, source, offsets, sizes, /*mask=*/Value(),
        /*else_value=*/Value(), buildDims(builder, dims, offsets.size()),
        /*mask_dims=*/nullptr, inBounds);
}

LogicalResult LoadOp::verify() { return verifyAccess(*this); }

void LoadOp::getEffects(Effects &effects) {
  addEffect<MemoryEffects::Read>(effects, getSourceMutable());
}

Speculation::Speculatability LoadOp::getSpeculatability() {
  return getAccessSpeculation(*this);
}

void StoreOp::build(OpBuilder &builder, OperationState &state, Value value,
                    Value dest, ValueRange offsets, ValueRange sizes,
                    ArrayRef<int64_t> dims, bool inBounds) {
  build(builder, state, getUpdatedType(dest), value, dest, offsets, sizes,
        /*mask=*/Value(), buildDims(builder, dims, offsets.size()),
        /*mask_dims=*/nullptr, inBounds);
}

LogicalResult StoreOp::verify() { return verifyAccess(*this); }

void StoreOp::getEffects(Effects &effects) {
  addWriteEffects(effects, getDestMutable());
}

Speculation::Speculatability StoreOp::getSpeculatability() {
  return getAccessSpeculation(*this);
}

void GatherOp::build(OpBuilder &builder, OperationState &state, TileType type,
                     Value source, ValueRange indices) {
  build(builder, state, type, source, indices, /*mask=*/Value(),
        /*else_value=*/Value(), /*mask_dims=*/nullptr);
}

LogicalResult GatherOp::verify() { return verifyIndexedAccess(*this); }

void GatherOp::getEffects(Effects &effects) {
  addEffect<MemoryEffects::Read>(effects, getSourceMutable());
}

Speculation::Speculatability GatherOp::getSpeculatability() {
  return Speculation::NotSpeculatable;
}

void ScatterOp::build(OpBuilder &builder, OperationState &state, Value value,
                      Value dest, ValueRange indices) {
  build(builder, state, getUpdatedType(dest), value, dest, indices,
        /*mask=*/Value(), /*mask_dims=*/nullptr);
}

LogicalResult ScatterOp::verify() { return verifyIndexedAccess(*this); }

void ScatterOp::getEffects(Effects &effects) {
  addWriteEffects(effects, getDestMutable());
}

Speculation::Speculatability ScatterOp::getSpeculatability() {
  return Speculation::NotSpeculatable;
}

template <typename Op>
static LogicalResult verifyKind(Op op) {
  using Kind = arith::AtomicRMWKind;
  Type element = op.getTileType().getElementType();
  bool isFloat =
      isa<Float16Type, BFloat16Type, Float32Type, Float64Type>(element);
  if (!isFloat && llvm::none_of(ArrayRef{8, 16, 32, 64}, [&](int width) {
        return element.isInteger(width);
      }))
    return op.emitOpError("expects elements of i8, i16, i32, i64, f16, bf16, ")
           << "f32 or f64, but got " << element;
  Kind kind = op.getKind();
  bool isForFloats =
      llvm::is_contained({Kind::addf, Kind::maximumf, Kind::minimumf,
                          Kind::maxnumf, Kind::minnumf},
                         kind);
  if (kind == Kind::mulf || kind == Kind::muli ||
      (kind != Kind::assign && isFloat != isForFloats))
    return op.emitOpError("expects a kind for ")
           << element << " ("
           << (isFloat ? "addf, maximumf, minimumf, maxnumf, minnumf"
                       : "addi, maxs, maxu, mins, minu, andi, ori, xori")
           << " or assign), but got " << stringifyAtomicRMWKind(kind);
  return success();
}

LogicalResult AtomicStoreOp::verify() {
  return failure(failed(verifyAccess(*this)) || failed(verifyKind(*this)));
}

LogicalResult AtomicScatterOp::verify() {
  return failure(failed(verifyIndexedAccess(*this)) ||
                 failed(verifyKind(*this)));
}

LogicalResult TileHintOp::verify() {
  if (failed(verifyOnePerDim(*this, "size", getSizes().size(), getType())))
    return failure();
  return verifyTileSizes([&] { return emitOpError(); }, getSizes());
}
