// The value of the option `vector-bits`.

#ifndef MASK_TARGET_VECTORBITS_H
#define MASK_TARGET_VECTORBITS_H

#include "llvm/Support/CommandLine.h"

namespace mlir::mask {

/// Stands for `vector-bits=scalable`.
constexpr int64_t kScalableBits = INT64_MIN;

/// A number of bits, or `kScalableBits`, or 0 for the CPU's own width.
struct VectorBits {
  VectorBits(int64_t bits = 0) : bits(bits) {}
  operator int64_t() const { return bits; }

  int64_t bits;
};

llvm::raw_ostream &operator<<(llvm::raw_ostream &os, VectorBits value);

} // namespace mlir::mask

template <>
class llvm::cl::parser<mlir::mask::VectorBits>
    : public basic_parser<mlir::mask::VectorBits> {
public:
  using basic_parser::basic_parser;

  /// Returns true after an error.
  bool parse(Option &option, StringRef name, StringRef text,
             mlir::mask::VectorBits &value);
  StringRef getValueName() const override { return "bits"; }
  void printOptionDiff(const Option &option, mlir::mask::VectorBits value,
                       const OptVal &usual, size_t width) const;
};

#endif // MASK_TARGET_VECTORBITS_H
