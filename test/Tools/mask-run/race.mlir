// Several functions share one table.

// RUN: mask-run %s --entry=first,second --arg=n --sizes=8,9 --time | FileCheck %s
// CHECK: n=8
// CHECK-NEXT: time
// CHECK-NEXT: 1.00x {{.*}} @first
// CHECK-NEXT: @second
// CHECK: n=9

func.func @first(%x: memref<?xf32>) {
  linalg.negf ins(%x : memref<?xf32>) outs(%x : memref<?xf32>)
  return
}

func.func @second(%x: memref<?xf32>) {
  linalg.abs ins(%x : memref<?xf32>) outs(%x : memref<?xf32>)
  return
}
