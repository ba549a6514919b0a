// From the names that a user gives to a machine that LLVM knows.

#ifndef MASK_LIB_TARGET_MACHINE_H
#define MASK_LIB_TARGET_MACHINE_H

#include "Mask/Target/Target.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Target/TargetMachine.h"

#include <memory>

namespace mlir::mask {

struct Machine {
  /// Checks `request`, and fills in its defaults.
  static FailureOr<Machine>
  resolve(const TargetSpec &request,
          function_ref<InFlightDiagnostic()> emitError);

  TargetSpec spec;
  /// The width that every register has.
  int64_t leastBits = 0;
  /// Every feature that is on, the implied ones included.
  llvm::StringSet<> features;
  std::unique_ptr<llvm::TargetMachine> llvmMachine;
};

} // namespace mlir::mask

#endif // MASK_LIB_TARGET_MACHINE_H
