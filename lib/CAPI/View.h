// Strided elements in memory: how they overlap, and how they are copied.

#ifndef MASK_LIB_CAPI_VIEW_H
#define MASK_LIB_CAPI_VIEW_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/ArrayRef.h"

namespace mlir::mask::capi {

struct View {
  char *data;
  int64_t elementBytes;
  ArrayRef<int64_t> sizes;
  /// In bytes.
  SmallVector<int64_t, 6> strides;

  bool isEmpty() const { return llvm::is_contained(sizes, 0); }
  /// The lowest byte, and one past the highest, as distances from `data`.
  std::pair<int64_t, int64_t> getSpan() const;
  bool operator==(const View &other) const;
};

/// Whether the spans meet. The elements may still only alternate.
bool mayOverlap(const View &lhs, const View &rhs);

/// Whether a byte belongs to both. This visits their elements.
bool overlap(const View &lhs, const View &rhs);

/// The two have the same sizes.
void copyElements(const View &from, const View &to);

} // namespace mlir::mask::capi

#endif // MASK_LIB_CAPI_VIEW_H
