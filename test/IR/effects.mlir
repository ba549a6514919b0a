// Upstream's passes move a mask op only where its effects allow.

// RUN: mask-opt %s --inline --loop-invariant-code-motion --cse | FileCheck %s

!row = !mask.tile<4xi32>
!buffer = !mask.buffer<4xi32>
!view = memref<?xi32, strided<[1], offset: ?>>

func.func private @use(!row)
func.func private @use_index(index)

func.func private @resize(%b: !buffer, %n: index) {
  mask.set_valid_shape %b to [%n] : !buffer
  return
}

// %other may be the same buffer.
// CHECK-LABEL: func @reads_of_a_shape
//  CHECK-NEXT:   %[[N:.+]] = mask.valid_dim
//  CHECK-NEXT:   %[[V:.+]] = mask.tile_view
//  CHECK-NEXT:   %[[T:.+]] = mask.load
//  CHECK-NEXT:   mask.set_valid_shape
//  CHECK-NEXT:   %[[N2:.+]] = mask.valid_dim
//  CHECK-NEXT:   %[[V2:.+]] = mask.tile_view
//  CHECK-NEXT:   %[[T2:.+]] = mask.load
//  CHECK-NEXT:   return %[[N]], %[[N]], %[[V]], %[[T]], %[[N2]], %[[V2]], %[[T2]]
func.func @reads_of_a_shape(%b: !buffer, %other: !buffer, %i: index)
    -> (index, index, !view, !row, index, !view, !row) {
  %n = mask.valid_dim %b, 0 : !buffer
  %same = mask.valid_dim %b, 0 : !buffer
  %v = mask.tile_view %b[%i] sizes [%i] : !buffer -> !view
  %t = mask.load %b[%i] : !buffer -> !row
  func.call @resize(%other, %i) : (!buffer, index) -> ()
  %n2 = mask.valid_dim %b, 0 : !buffer
  %v2 = mask.tile_view %b[%i] sizes [%i] : !buffer -> !view
  %t2 = mask.load %b[%i] : !buffer -> !row
  return %n, %same, %v, %t, %n2, %v2, %t2 : index, index, !view, !row, index, !view, !row
}

// CHECK-LABEL: func @allocations_stay_apart
// CHECK-COUNT-2: mask.alloc_tile
func.func @allocations_stay_apart(%i: index) -> index {
  %a = mask.alloc_tile : !buffer
  %b = mask.alloc_tile : !buffer
  mask.set_valid_shape %a to [%i] : !buffer
  %n = mask.valid_dim %b, 0 : !buffer
  return %n : index
}

// CHECK-LABEL: func @only_a_tiles_extent_leaves_a_loop
//       CHECK:   mask.valid_dim {{.+}} !mask.tile
//  CHECK-NEXT:   scf.for
//  CHECK-NEXT:     mask.valid_dim {{.+}} !mask.buffer
func.func @only_a_tiles_extent_leaves_a_loop(%b: !buffer, %t: !row, %from: index, %to: index) {
  scf.for %i = %from to %to step %to {
    %n = mask.valid_dim %b, 0 : !buffer
    %m = mask.valid_dim %t, 0 : !row
    func.call @use_index(%n) : (index) -> ()
    mask.set_valid_shape %b to [%m] : !buffer
  }
  return
}

// The loop may be empty, so what can trap must stay in it.
// CHECK-LABEL: func @traps_stay_in_a_loop
//       CHECK:   mask.load {{[^ ]+}} :
//  CHECK-NEXT:   mask.map
//  CHECK-NEXT:     arith.remsi %{{.+}}, %c3_i32
//       CHECK:   scf.for
//  CHECK-NEXT:     mask.load {{.+}} in_bounds
//  CHECK-NEXT:     mask.gather
//  CHECK-NEXT:     mask.map { arith.remui }
//  CHECK-NEXT:     mask.map
//  CHECK-NEXT:       arith.floordivsi %{{.+}}, %c-1_i32
func.func @traps_stay_in_a_loop(%x: tensor<?xi32>, %t: !row, %u: !row, %from: index, %to: index) {
  %three = arith.constant 3 : i32
  %minus = arith.constant -1 : i32
  scf.for %i = %from to %to step %to {
    %guarded = mask.load %x[%to] : tensor<?xi32> -> !row
    %safe = mask.map %t : !row (%e: i32) {
      %r = arith.remsi %e, %three : i32
      mask.yield %r : i32
    }
    %promised = mask.load %x[%to] in_bounds : tensor<?xi32> -> !row
    %gathered = mask.gather %x[%t] : tensor<?xi32>[!row] -> !row
    %by_zero = mask.map { arith.remui } %t, %u : !row
    %overflows = mask.map %t : !row (%e: i32) {
      %r = arith.floordivsi %e, %minus : i32
      mask.yield %r : i32
    }
    func.call @use(%guarded) : (!row) -> ()
    func.call @use(%safe) : (!row) -> ()
    func.call @use(%promised) : (!row) -> ()
    func.call @use(%gathered) : (!row) -> ()
    func.call @use(%by_zero) : (!row) -> ()
    func.call @use(%overflows) : (!row) -> ()
  }
  return
}
