// DEFINE: %{opt} = mask-opt %s --mask-form-kernels --mask-resolve-bounds --mask-fold-pads
// RUN: %{opt} --convert-mask-to-gpu=access=pointer --canonicalize \
// RUN:   | FileCheck %s --check-prefixes=CHECK,POINTER --implicit-check-not=nvvm.cp.async
// RUN: %{opt} --convert-mask-to-gpu=access=block --canonicalize \
// RUN:   | FileCheck %s --check-prefixes=CHECK,BLOCK,ASYNC
// RUN: %{opt} --convert-mask-to-gpu='access=block chip=sm_90a' --canonicalize \
// RUN:   | FileCheck %s --check-prefixes=CHECK,BLOCK,TMA

!row = !mask.tile<128xf32>
!flags = !mask.tile<128xi1>
!full = memref<128xf32>

// A run-time check of the address chooses the instruction.
// CHECK-LABEL: func @checked
//         TMA:   llvm.call @mgpuTensorMapEncodeTiled
//       CHECK:   gpu.launch
//       CHECK:   scf.if
//     POINTER:     vector.load {{.*}} {alignment = 16 : i64}
//       ASYNC:     nvvm.cp.async.shared.global %{{.+}}, %{{.+}}, 16, cache = cg, %{{.+}}
//         TMA:     nvvm.cp.async.bulk.tensor
//       BLOCK:   } else {
//       BLOCK:     nvvm.cp.async.shared.global %{{.+}}, %{{.+}}, 4, cache = ca, %{{.+}}
//       BLOCK:   gpu.barrier
//         TMA:   nvvm.mbarrier.try_wait
func.func @checked(%x: memref<?xf32>, %out: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %t = mask.load %x[%c0] : memref<?xf32> -> !row
  mask.store %t, %out[%c0] : !row, memref<?xf32>
  return
}

// A block load puts the else value in afterwards. A pointer load keeps its mask.
// CHECK-LABEL: func @masked
//       ASYNC:   nvvm.cp.async.wait.group
//         TMA:   nvvm.mbarrier.try_wait
//       BLOCK:   memref.store %arg3
// POINTER-NOT:   arith.select {{.*}} : f32
//     POINTER:   scf.yield %arg3
// POINTER-NOT:   arith.select {{.*}} : f32
func.func @masked(%x: !full, %keep: memref<128xi1, strided<[2]>>, %out: !full, %else: f32) {
  %c0 = arith.constant 0 : index
  %m = mask.load %keep[%c0] : memref<128xi1, strided<[2]>> -> !flags
  %t = mask.load %x[%c0] where %m else %else : !full -> !row
  mask.store %t, %out[%c0] : !row, !full
  return
}

// CHECK-LABEL: func @masked_by_rows
//       ASYNC:   nvvm.cp.async.wait.group
//         TMA:   nvvm.mbarrier.try_wait
//       BLOCK:   memref.store %arg3
// POINTER-NOT:   arith.select {{.*}} : f32
func.func @masked_by_rows(%x: memref<4x32xf32>, %keep: memref<4xi1>,
                          %out: memref<4x32xf32>, %else: f32) {
  %c0 = arith.constant 0 : index
  %m = mask.load %keep[%c0] : memref<4xi1> -> !mask.tile<4xi1>
  %t = mask.load %x[%c0, %c0] where %m mask_dims [0] else %else
      : memref<4x32xf32> -> !mask.tile<4x32xf32>
  mask.store %t, %out[%c0, %c0] : !mask.tile<4x32xf32>, memref<4x32xf32>
  return
}

// The hardware has filled the edge with zero already.
// CHECK-LABEL: func @pad_with_zero
//   CHECK-NOT:   arith.select {{.*}} : f32
func.func @pad_with_zero(%x: memref<?xf32>, %out: !full) {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f32
  %t = mask.load %x[%c0] : memref<?xf32> -> !row
  %p = mask.pad %t with %zero : !row
  mask.store %p, %out[%c0] : !row, !full
  return
}

// The idle lanes of the square are zero as well.
// CHECK-LABEL: func @pad_after_arithmetic
//   CHECK-NOT:   arith.select {{.*}} : f32
func.func @pad_after_arithmetic(%x: memref<?xf32>, %out: !full) {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f32
  %t = mask.load %x[%c0] : memref<?xf32> -> !row
  %square = mask.map { arith.mulf } %t, %t : !row
  %p = mask.pad %square with %zero : !row
  mask.store %p, %out[%c0] : !row, !full
  return
}

// One select for each of a thread's four elements.
//   CHECK-LABEL: func @pad_with_one
// CHECK-COUNT-4:   arith.select {{.*}} : f32
//     CHECK-NOT:   arith.select {{.*}} : f32
func.func @pad_with_one(%x: memref<?xf32>, %out: !full) {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1.0 : f32
  %t = mask.load %x[%c0] : memref<?xf32> -> !row
  %p = mask.pad %t with %one : !row
  mask.store %p, %out[%c0] : !row, !full
  return
}

// A tensor map fills past the memref, but not past a size.
// CHECK-LABEL: func @pad_past_size
//   ASYNC-NOT:   arith.select {{.*}} : f32
//         TMA:   arith.select {{.*}} : f32
func.func @pad_past_size(%x: memref<?xf32>, %out: !full, %size: index) {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f32
  %t = mask.load %x[%c0] sizes [%size] : memref<?xf32> -> !row
  %p = mask.pad %t with %zero : !row
  mask.store %p, %out[%c0] : !row, !full
  return
}

// Rows of 33 elements miss the alignment, and are shifted between the lanes.
// CHECK-LABEL: func @odd_stride
//     POINTER:   vector.load {{.*}} {alignment = 16 : i64}
//     POINTER:   gpu.shuffle idx
//       BLOCK:   nvvm.cp.async.shared.global %{{.+}}, %{{.+}}, 4,
//       CHECK:   gpu.shuffle idx
//       CHECK:   vector.store {{.*}} {alignment = 16 : i64}
func.func @odd_stride(%x: memref<4x33xf32>, %out: memref<4x33xf32>) {
  %c0 = arith.constant 0 : index
  %t = mask.load %x[%c0, %c0] : memref<4x33xf32> -> !mask.tile<4x32xf32>
  mask.store %t, %out[%c0, %c0] : !mask.tile<4x32xf32>, memref<4x33xf32>
  return
}

//   CHECK-LABEL: func @masked_store
//     CHECK-NOT:   {{nvvm|vector}}.
// CHECK-COUNT-4:   memref.store
//     CHECK-NOT:   {{nvvm|vector}}.
func.func @masked_store(%keep: memref<128xi1>, %out: !full, %value: f32) {
  %c0 = arith.constant 0 : index
  %m = mask.load %keep[%c0] : memref<128xi1> -> !flags
  %t = mask.broadcast %value : f32 -> !row
  mask.store %t, %out[%c0] where %m : !row, !full
  return
}

// A full tile has no tests, and an edge tile has one for each run.
// CHECK-LABEL: func @store_stops_at_the_edge
//       CHECK:   %[[FULL:.+]] = arith.cmpi eq, %{{.+}}, %c128
//       CHECK:   scf.if %[[FULL]]
//   CHECK-NOT:     scf.if
//       CHECK:     vector.store {{.*}} {alignment = 16 : i64}
//  CHECK-NEXT:   } else {
//       CHECK:     scf.if
//       CHECK:       vector.store {{.*}} {alignment = 16 : i64}
func.func @store_stops_at_the_edge(%out: memref<?xf32>, %value: f32) {
  %c0 = arith.constant 0 : index
  %t = mask.broadcast %value : f32 -> !row
  mask.store %t, %out[%c0] : !row, memref<?xf32>
  return
}

// A broadcast loads for itself, even one that adds no dimension.
// CHECK-LABEL: func @broadcast_to_the_same_shape
//       CHECK:   vector.load
func.func @broadcast_to_the_same_shape(%x: !full, %out: !full) {
  %c0 = arith.constant 0 : index
  %t = mask.load %x[%c0] : !full -> !row
  %same = "mask.broadcast"(%t) <{dimensions = array<i64>}> : (!row) -> !row
  mask.store %same, %out[%c0] : !row, !full
  return
}
