// Loads and stores become transfers, whose masks hold all their bounds.
//
// On a memref the transfer stands in a `vector.mask`. On a tensor it takes the
// mask as an operand, since MLIR 22 folds transfers on tensors without a look
// at a `vector.mask` around them.

#include "Indexed.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/DataLayoutInterfaces.h"

using namespace mlir;
using namespace mlir::mask;
using namespace mlir::mask::nd;

static bool isTransfer(AccessOpInterface access) {
  TileType type = access.getTileType();
  return type.getRank() > 0 && hasPlainVectors(type.getElementType());
}

namespace {
/// The vector that a transfer moves, and its mask.
class Transfer {
public:
  Transfer(VectorBuilder &b, AccessOpInterface access)
      : mask(b.getActive()), b(b), shape(access.getTileType().getShape()) {
    // LLVM 22 for x86 reads the whole of an AVX register whose mask it finds,
    // late, to be all off. So a transfer leaves out an end of its rows that
    // would start one.
    constexpr int64_t kRegisterBits = 256;
    Box domain = b.getDomain();
    int64_t longest =
        std::max<int64_t>(domain.extents.back().getRange().max, 1);
    int64_t bits =
        DataLayout().getTypeSizeInBits(access.getTileType().getElementType());
    bool isConstant = !cast<MaskableOpInterface>(*access).getExtraMask() &&
                      llvm::all_of(domain.extents, [](const Extent &extent) {
                        return extent.getRange().isConstant();
                      });
    if (b.basicForms && !isConstant &&
        llvm::alignToPowerOf2(longest * bits, kRegisterBits) <
            static_cast<uint64_t>(shape.back() * bits)) {
      shape.back() = longest;
      mask = cut(mask);
    }
  }

  /// The part of a vector of the tile's shape that is moved.
  Value cut(Value vector) {
    if (ArrayRef(shape) == getShapeOf(vector.getType()))
      return vector;
    return vector::ExtractStridedSliceOp::create(
        b, vector, SmallVector<int64_t>(shape.size()), shape,
        SmallVector<int64_t>(shape.size(), 1));
  }

  /// The reverse, for a tile of `type`.
  Value extend(Value vector, VectorType type) {
    if (vector.getType() == type)
      return vector;
    return vector::InsertStridedSliceOp::create(
        b, vector, b.zero(type), SmallVector<int64_t>(shape.size()),
        SmallVector<int64_t>(shape.size(), 1));
  }

  ArrayRef<int64_t> getShape() const { return shape; }

  Value mask;

private:
  VectorBuilder &b;
  SmallVector<int64_t> shape;
};
} // namespace

/// The access with an index for each lane.
static Indexed spellOut(VectorBuilder &b, AccessOpInterface access) {
  ArrayRef<int64_t> shape = access.getTileType().getShape();
  Values indices = b.get(access.getOffsetsMutable());
  for (auto [k, dim] : llvm::enumerate(access.getSpannedDims()))
    indices[dim] = arith::AddIOp::create(
        b, b.spread(indices[dim], shape),
        b.iota(shape, static_cast<int64_t>(k), b.getIndexType()));
  return {b.get(access.getMemoryMutable()), indices, shape, b.getActive()};
}

void nd::lower(VectorBuilder &b, LoadOp op) {
  VectorType type = getVectorType(op.getType());
  Value other =
      op.getElseValue() ? op.getElseValue() : b.zero(type.getElementType());
  if (!isTransfer(op))
    return b.replace(read(b, spellOut(b, op), other));
  Value source = b.get(op.getSourceMutable());
  Transfer transfer(b, op);
  bool isTensor = isa<TensorType>(source.getType());
  AffineMap map = AffineMap::getMultiDimMapWithTargets(
      op.getOffsets().size(),
      llvm::to_vector_of<unsigned>(
          cast<AccessOpInterface>(*op).getSpannedDims()),
      b.getContext());
  Operation *made = vector::TransferReadOp::create(
      b, VectorType::get(transfer.getShape(), type.getElementType()), source,
      b.get(op.getOffsetsMutable()), map, other,
      isTensor ? transfer.mask : Value(),
      b.getBoolArrayAttr(SmallVector(type.getRank(), true)));
  Value tile = transfer.extend(
      (isTensor ? made : b.underMask(made, transfer.mask))->getResult(0), type);
  // On a tensor, a fold may lose the padding value too.
  b.replace(isTensor ? b.select(b.getExtraMask(), tile, other) : tile);
}

/// Whether upstream may come to see the write of `value` as a copy of one whole
/// tensor to another, which it folds whatever the masks.
static bool mayLookLikeCopy(Value value, RankedTensorType dest) {
  Operation *source = value.getDefiningOp();
  bool isComputed =
      source && (source->hasTrait<OpTrait::Elementwise>() ||
                 isa<vector::MaskOp, vector::ContractionOp>(source));
  return succeeded(verifyCompatibleShape(getShapeOf(value.getType()),
                                         dest.getShape())) &&
         (dest.hasStaticShape() || !isComputed);
}

/// Whether upstream's bufferization may take the write of a vector of `shape`
/// to replace all of `dest`, and so drop the old elements. It does not look at
/// a mask operand, and it matches the sizes from the first dimension on.
static bool mayLookLikeOverwrite(ArrayRef<int64_t> shape, Value dest) {
  if (auto cast = dest.getDefiningOp<tensor::CastOp>())
    dest = cast.getSource();
  auto type = dyn_cast<RankedTensorType>(dest.getType());
  return type && type.hasStaticShape() &&
         llvm::all_of_zip(type.getShape().take_front(shape.size()), shape,
                          std::less_equal());
}

/// Whether `op` goes on with the result of a store just before it.
/// Bufferization then has no cause to copy that, nor to write it in between.
static bool continuesStore(StoreOp op) {
  Operation *before = op->getPrevNode();
  while (before && before->getNumRegions() == 0 &&
         llvm::none_of(before->getResultTypes(), llvm::IsaPred<TensorType>))
    before = before->getPrevNode();
  return isa_and_present<StoreOp>(before) && op.getDest().hasOneUse() &&
         op.getDest().getDefiningOp() == before;
}

/// The lanes of a vector of `shape`, at `offsets`, that lie inside `tensor`.
static Value findInside(VectorBuilder &b, Value tensor, ValueRange offsets,
                        ArrayRef<int64_t> shape) {
  Value inside;
  nd::Box box{llvm::to_vector(shape), {}};
  for (auto [dim, offset] : llvm::enumerate(offsets)) {
    Value length = b.createOrFold<tensor::DimOp>(tensor, dim);
    box.extents.push_back({shape[dim], {}});
    if (getIndexRange(offset).min >= 0) {
      box.extents.back().intersect(
          b.createOrFold<arith::SubIOp>(length, offset));
      continue;
    }
    Value position = arith::AddIOp::create(
        b, b.spread(offset, shape),
        b.iota(shape, static_cast<int64_t>(dim), b.getIndexType()));
    inside = b.both(inside,
                    arith::CmpIOp::create(b, arith::CmpIPredicate::ult,
                                          position, b.spread(length, shape)));
  }
  return b.both(b.createMask(box), inside);
}

void nd::lower(VectorBuilder &b, StoreOp op) {
  Value value = b.get(op.getValueMutable());
  if (!isTransfer(op))
    return b.replace(write(b, spellOut(b, op), value));
  Value dest = b.get(op.getDestMutable());
  nd::Values offsets = b.get(op.getOffsetsMutable());
  Transfer transfer(b, op);

  // Upstream misplaces the mask of a write that skips a dimension, so each such
  // dimension gets a size of 1. So do the leading ones, where their lack
  // misleads.
  SmallVector<int64_t> dims = cast<AccessOpInterface>(*op).getSpannedDims();
  SmallVector<int64_t> whole(offsets.size(), 1);
  for (auto [dim, size] : llvm::zip_equal(dims, transfer.getShape()))
    whole[dim] = size;
  ArrayRef<int64_t> shape = ArrayRef(whole).drop_front(dims.front());
  if (mayLookLikeOverwrite(shape, op.getDest()))
    shape = whole;
  value = b.reshape(transfer.cut(value), shape);
  Value mask = transfer.mask ? b.reshape(transfer.mask, shape) : Value();
  auto map = AffineMapAttr::get(AffineMap::getMinorIdentityMap(
      offsets.size(), shape.size(), b.getContext()));
  ArrayAttr inBounds = b.getBoolArrayAttr(SmallVector(shape.size(), true));
  auto tensor = dyn_cast<RankedTensorType>(dest.getType());
  if (!tensor)
    return b.replace(
        b.underMask(vector::TransferWriteOp::create(b, value, dest, offsets,
                                                    map, Value(), inBounds),
                    mask)
            ->getResults());

  Value zero = b.zero(tensor.getElementType());
  if (mask && mayLookLikeOverwrite(shape, op.getDest()) &&
      !continuesStore(op)) {
    // So it does write all. A tensor is a value, and no one can tell.
    Value inside = findInside(b, dest, offsets, shape);
    value = b.select(std::exchange(mask, inside), value,
                     vector::TransferReadOp::create(
                         b, cast<VectorType>(value.getType()), dest, offsets,
                         map, zero, inside, inBounds));
  } else if (mask && mayLookLikeCopy(value, tensor)) {
    value = b.select(mask, value, zero);
  }
  b.replace(vector::TransferWriteOp::create(b, value, dest, offsets, map, mask,
                                            inBounds)
                ->getResults());
}
