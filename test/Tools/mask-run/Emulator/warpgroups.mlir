// Mask's own kernel is right, and fails once an instruction is taken out of it.

// RUN: mask-run %s --gpu=emulate --compare --data=whole --options='chip=sm_90a access=pointer'
// RUN: mask-opt %s --convert-linalg-to-gpu=chip=sm_90a --canonicalize \
// RUN:   --convert-mask-to-gpu='chip=sm_90a access=pointer' --canonicalize -o %t.mlir
// DEFINE: %{run} = mask-run - --gpu=emulate --options=chip=sm_90a
// RUN: %{run} < %t.mlir
// RUN: grep -v wgmma.fence %t.mlir | not %{run} 2>&1 | FileCheck %s --check-prefix=FENCE
// FENCE: a wgmma needs a wgmma.fence before it
// RUN: grep -v wgmma.commit %t.mlir | not %{run} 2>&1 | FileCheck %s --check-prefix=WAIT
// RUN: grep -v wgmma.wait %t.mlir | not %{run} 2>&1 | FileCheck %s --check-prefix=WAIT
// WAIT: a block exits without waiting for a wgmma

func.func @f(%a: memref<64x32xf16>, %b: memref<32x16xf16>, %c: memref<64x16xf32>) {
  linalg.matmul ins(%a, %b : memref<64x32xf16>, memref<32x16xf16>) outs(%c : memref<64x16xf32>)
  return
}
