// DEFINE: %{opt} = mask-opt %s --convert-linalg-to-gpu --remarks-filter-missed=mask
// RUN: %{opt} --convert-mask-to-gpu=strategy=mask --canonicalize | FileCheck %s --check-prefix=MASK
// RUN: %{opt} --convert-mask-to-gpu=strategy=peel | FileCheck %s --check-prefix=PEEL
// RUN: %{opt} --convert-mask-to-gpu=strategy=pad | FileCheck %s --check-prefix=PAD
// RUN: %{opt} --convert-mask-to-gpu=strategy=pad-mask | FileCheck %s --check-prefixes=PAD,CUT
// RUN: %{opt} --convert-mask-to-gpu=strategy=overlap 2>&1 | FileCheck %s --check-prefixes=OVERLAP,PEEL

// OVERLAP: 'overlap' is not available on a GPU

//     MASK: gpu.launch
// MASK-NOT: arith.cmpi eq, %{{.+}}, %c2048
//     MASK: arith.negf

//     PEEL: arith.cmpi eq, %{{.+}}, %c2048
//     PEEL: vector.load
// PEEL-NOT: memref.view
//     PEEL: arith.negf

// PAD: vector.load
// PAD: %[[PADDED:.+]] = memref.view
// PAD: gpu.barrier
// PAD: memref.load %[[PADDED]]
// CUT: arith.negf
// CUT: arith.cmpi sgt
// CUT: scf.if
// CUT-NEXT: arith.negf
func.func @negate(%x: memref<?xf32>, %out: memref<?xf32>) {
  linalg.negf ins(%x : memref<?xf32>) outs(%out : memref<?xf32>)
  return
}
