// RUN: mask-opt %s --one-shot-bufferize='bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map' \
// RUN:   --buffer-deallocation-pipeline | FileCheck %s

!row = !mask.tile<4xf32>
!places = !mask.tile<4xi32>

// CHECK-LABEL: func @in_place
//  CHECK-SAME:   (%[[X:[^:]+]]: memref<?xf32>
//  CHECK-NEXT:   %[[T:.+]] = mask.load %[[X]]
//  CHECK-NEXT:   mask.store %[[T]], %[[X]][%{{.+}}] sizes [%{{.+}}] where %{{.+}} in_bounds {mask.strategy = "peel"}
//  CHECK-NEXT:   mask.scatter %[[T]], %[[X]]
//  CHECK-NEXT:   mask.gather %[[X]]
func.func @in_place(%x: tensor<?xf32>, %i: index, %m: !mask.tile<4xi1>, %j: !places) -> !row {
  %hinted = mask.tile_hint %x sizes [4] : tensor<?xf32>
  %t = mask.load %hinted[%i] : tensor<?xf32> -> !row
  %y = mask.store %t, %hinted[%i] sizes [%i] where %m in_bounds {mask.strategy = "peel"} : !row, tensor<?xf32>
  %z = mask.scatter %t, %y[%j] : !row, tensor<?xf32>[!places]
  %r = mask.gather %z[%j] : tensor<?xf32>[!places] -> !row
  return %r : !row
}

// CHECK-LABEL: func @old_value_is_still_read
//  CHECK-SAME:   (%[[X:[^:]+]]: memref<?xf32>
//       CHECK:   %[[COPY:.+]] = memref.alloc
//  CHECK-NEXT:   memref.copy %[[X]], %[[COPY]]
//  CHECK-NEXT:   mask.store %{{.+}}, %[[COPY]]
//  CHECK-NEXT:   mask.load %[[X]]
//  CHECK-NEXT:   mask.load %[[COPY]]
//  CHECK-NEXT:   mask.map { arith.subf }
//       CHECK:   memref.dealloc %[[COPY]]
func.func @old_value_is_still_read(%x: tensor<?xf32>, %t: !row, %i: index) -> !row {
  %hinted = mask.tile_hint %x sizes [4] : tensor<?xf32>
  %y = mask.store %t, %hinted[%i] : !row, tensor<?xf32>
  %old = mask.load %x[%i] : tensor<?xf32> -> !row
  %new = mask.load %y[%i] : tensor<?xf32> -> !row
  %change = mask.map { arith.subf } %new, %old : !row
  return %change : !row
}

// CHECK-LABEL: func @a_buffer_is_not_freed
//   CHECK-NOT:   dealloc
//       CHECK:   return
func.func @a_buffer_is_not_freed(%t: !row, %i: index) {
  %b = mask.alloc_tile : !mask.buffer<4xf32>
  %v = mask.tile_view %b[%i] sizes [%i] : !mask.buffer<4xf32> -> memref<?xf32, strided<[1], offset: ?>>
  mask.store %t, %v[%i] : !row, memref<?xf32, strided<[1], offset: ?>>
  return
}
