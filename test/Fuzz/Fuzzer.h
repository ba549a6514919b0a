// What the libFuzzer targets share. See docs/development.md.

#ifndef MASK_TEST_FUZZ_FUZZER_H
#define MASK_TEST_FUZZ_FUZZER_H

#include "Mask/Mask.h"

/// Aborts at a fault. Returns `kUseless` for an input that is not worth
/// mutating, and else 0.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

namespace mlir::mask::fuzz {

constexpr int kUseless = -1;

/// A context with all of Mask's dialects, which drops diagnostics. One takes
/// long to make but never frees a type, so it is kept for some inputs only.
inline MLIRContext *getContextForInput() {
  constexpr unsigned kInputsPerContext = 5000;
  static std::unique_ptr<MLIRContext> context;
  static unsigned numInputs = 0;
  if (numInputs++ % kInputsPerContext == 0) {
    DialectRegistry registry;
    registerDialects(registry);
    context = std::make_unique<MLIRContext>(registry,
                                            MLIRContext::Threading::DISABLED);
    context->printOpOnDiagnostic(false);
    // Printing the message runs the printers of its types and attributes.
    context->getDiagEngine().registerHandler(
        [](Diagnostic &diagnostic) { (void)diagnostic.str(); });
  }
  return context.get();
}

} // namespace mlir::mask::fuzz

#endif // MASK_TEST_FUZZ_FUZZER_H
