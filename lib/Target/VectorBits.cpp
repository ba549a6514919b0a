#include "Mask/Target/VectorBits.h"

using namespace llvm;
using mlir::mask::VectorBits;

raw_ostream &mlir::mask::operator<<(raw_ostream &os, VectorBits value) {
  return value == kScalableBits ? os << "scalable" : os << value.bits;
}

// NOLINTNEXTLINE(readability-convert-member-functions-to-static)
bool cl::parser<VectorBits>::parse(Option &option, StringRef, StringRef text,
                                   VectorBits &value) {
  value = mlir::mask::kScalableBits;
  if (text != "scalable" &&
      (text.getAsInteger(0, value.bits) || value == mlir::mask::kScalableBits))
    return option.error("'" + text + "' is neither a number nor 'scalable'");
  return false;
}

void cl::parser<VectorBits>::printOptionDiff(const Option &option,
                                             VectorBits value, const OptVal &,
                                             size_t width) const {
  printOptionName(option, width);
  outs() << "= " << value << "\n";
}
