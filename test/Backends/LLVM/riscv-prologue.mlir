// RUN: mask-opt %s --mask-set-target='triple=riscv64-linux-gnu features=+v' --mask-finalize-llvm | FileCheck %s
// RUN: mask-opt %s --mask-set-target='triple=riscv64-linux-gnu' --mask-finalize-llvm | FileCheck %s --check-prefix=SCALAR

// A probe of a frame that holds vectors is safe only at the function's entry.
// CHECK-LABEL: llvm.func @f
// CHECK-NEXT: llvm.inline_asm has_side_effects "", "~{x9}"
// SCALAR-LABEL: llvm.func @f
// SCALAR-NEXT: llvm.return
llvm.func @f() {
  llvm.return
}
