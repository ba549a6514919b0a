#include "Constants.h"

#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/DialectResourceBlobManager.h"

#include <cstring>

using namespace mlir;
using namespace mlir::mask;

std::optional<ConstantView> ConstantView::get(Attribute value, int64_t offset,
                                              ArrayRef<int64_t> sizes,
                                              ArrayRef<int64_t> strides) {
  auto dense = dyn_cast_or_null<DenseIntOrFPElementsAttr>(value);
  auto resource = dyn_cast_or_null<DenseResourceElementsAttr>(value);
  if (!dense && !resource)
    return std::nullopt;
  ShapedType type = dense ? dense.getType() : resource.getType();
  unsigned bits =
      type.getElementType().isIntOrFloat() ? type.getElementTypeBitWidth() : 0;
  // Such an attribute gives each element of an `i4` a byte.
  if (dense && bits > 1 && bits < 8)
    bits = 8;
  if (!llvm::is_contained({8U, 16U, 32U, 64U}, bits))
    return std::nullopt;

  // A dynamic size, stride or offset is negative.
  uint64_t last = offset;
  for (auto [size, stride] : llvm::zip_equal(sizes, strides)) {
    if (size < 1 || stride < 0)
      return std::nullopt;
    last = llvm::SaturatingMultiplyAdd<uint64_t>(size - 1, stride, last);
  }
  if (last >= static_cast<uint64_t>(type.getNumElements()))
    return std::nullopt;

  ConstantView view;
  view.elementBytes = bits / 8;
  view.sizes.assign(sizes);
  view.strides.assign(strides);
  ArrayRef<char> bytes = dense ? dense.getRawData() : resource.getData();
  if (dense && dense.isSplat()) {
    view.strides.assign(sizes.size(), 0);
    offset = 0;
  } else if (bytes.size() / view.elementBytes <= last) {
    return std::nullopt;
  }
  view.first = bytes.data() + offset * view.elementBytes;
  return view;
}

void ConstantView::copyTo(char *to, ArrayRef<int64_t> toStrides) const {
  auto copy = [&](auto &self, size_t dim, char *at, const char *from) -> void {
    if (dim == sizes.size()) {
      std::memcpy(at, from, elementBytes);
      return;
    }
    for (int64_t k : llvm::seq(sizes[dim]))
      self(self, dim + 1, at + k * toStrides[dim] * elementBytes,
           from + k * strides[dim] * elementBytes);
  };
  copy(copy, 0, to, first);
}
