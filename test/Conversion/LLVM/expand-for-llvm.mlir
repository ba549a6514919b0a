// RUN: mask-opt %s --mask-expand-for-llvm | FileCheck %s

// CHECK-LABEL: func @only_a_strided_copy_becomes_loops
//       CHECK:   scf.for
//  CHECK-NEXT:     memref.load
//  CHECK-NEXT:     memref.store
//       CHECK:   memref.copy
func.func @only_a_strided_copy_becomes_loops(%a: memref<?xf32, strided<[2]>>, %b: memref<?xf32>,
                                             %c: memref<?xf32>) {
  memref.copy %a, %b : memref<?xf32, strided<[2]>> to memref<?xf32>
  memref.copy %b, %c : memref<?xf32> to memref<?xf32>
  return
}

// CHECK-LABEL: func @only_a_static_alloca_leaves_its_loop
//  CHECK-NEXT:   memref.alloca() : memref<8xf32>
//  CHECK-NEXT:   scf.forall
//  CHECK-NEXT:     memref.alloca(%{{.+}}) : memref<?xf32>
func.func @only_a_static_alloca_leaves_its_loop(%n: index) {
  scf.forall (%i) in (%n) {
    %static = memref.alloca() : memref<8xf32>
    %dynamic = memref.alloca(%i) : memref<?xf32>
    func.call @use(%static, %dynamic) : (memref<8xf32>, memref<?xf32>) -> ()
  }
  return
}

func.func private @use(memref<8xf32>, memref<?xf32>)
