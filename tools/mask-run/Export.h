// Writes calls and what they must give as JSON, for a machine without Mask.
// test/Benchmark/GPU/check.py reads it.

#ifndef MASK_RUN_EXPORT_H
#define MASK_RUN_EXPORT_H

#include "Call.h"
#include "Sizes.h"

namespace mlir::mask::run {

/// Takes the outputs from `reference`, and names the function `entry`.
void exportCases(raw_ostream &os, StringRef entry, const Kernel &reference,
                 const Arguments &arguments, ArrayRef<Binding> cases,
                 unsigned seed, Tolerance tolerance);

} // namespace mlir::mask::run

#endif // MASK_RUN_EXPORT_H
