#include "Strides.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::mask;
using namespace mlir::mask::tiles;

Indices tiles::getLayout(Hoister &h, Value memref) {
  auto [strides, offset] =
      cast<MemRefType>(memref.getType()).getStridesAndOffset();
  strides.insert(strides.begin(), offset);
  Indices layout;
  for (auto [k, known] : llvm::enumerate(strides)) {
    if (ShapedType::isStatic(known)) {
      layout.push_back(h.index(known));
      continue;
    }
    auto all = h.make<memref::ExtractStridedMetadataOp>(memref)
                   .getDefiningOp<memref::ExtractStridedMetadataOp>();
    layout.push_back(k == 0 ? Value(all.getOffset()) : all.getStrides()[k - 1]);
  }
  return layout;
}

Value tiles::reinterpret(MemoryBuilder &b, Value memref, Value offset,
                         ValueRange sizes, ValueRange strides) {
  return memref::ReinterpretCastOp::create(b, memref, OpFoldResult(offset),
                                           SmallVector<OpFoldResult>(sizes),
                                           getAsOpFoldResult(strides));
}

Value tiles::areElementsApart(Hoister &h, ArrayRef<Value> sizes,
                              ArrayRef<Value> strides) {
  // Each dimension steps over all that are inside it. A division cannot wrap.
  auto nest = [&](auto order) {
    Value all = h.boolean(true);
    Value step;
    Value count = h.index(1);
    for (size_t k : order) {
      Value stride =
          h.make<arith::MaxSIOp>(strides[k], h.sub(h.index(0), strides[k]));
      Value times = step ? h.make<arith::DivUIOp>(stride, step) : stride;
      all = h.both(all, h.isAtMost(count, times));
      step = h.make<arith::MaxSIOp>(stride, h.index(1));
      count = h.make<arith::MaxSIOp>(sizes[k], h.index(1));
    }
    return all;
  };
  auto dims = llvm::seq(sizes.size());
  return h.make<arith::OrIOp>(nest(llvm::reverse(dims)), nest(dims));
}
