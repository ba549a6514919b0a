// RUN: mask-opt %s --canonicalize | FileCheck %s

!row = !mask.tile<4xf32>
!bits = !mask.tile<4xi1>
!square = !mask.tile<4x4xf32>

// CHECK-LABEL: func @pad_of_full_dimensions
//  CHECK-NEXT:   %[[ROWS:.+]] = mask.broadcast
//  CHECK-NEXT:   %[[PADDED:.+]] = mask.pad %[[ROWS]] with %{{.+}} dims [1]
//  CHECK-NEXT:   return %[[ROWS]], %[[PADDED]], %[[PADDED]]
func.func @pad_of_full_dimensions(%t: !row, %v: f32, %w: f32) -> (!square, !square, !square) {
  %rows = mask.broadcast %t along [0] : !row -> !square
  %added = mask.pad %rows with %v dims [0] : !square
  %kept = mask.pad %rows with %v dims [1] : !square
  %again = mask.pad %kept with %w dims [1] : !square
  return %added, %kept, %again : !square, !square, !square
}

// CHECK-LABEL: func @extent_of_a_full_dimension
//   CHECK-DAG:   %[[FOUR:.+]] = arith.constant 4 : index
//   CHECK-DAG:   %[[N:.+]] = mask.valid_dim %{{.+}}, 1
//       CHECK:   return %[[FOUR]], %[[N]]
func.func @extent_of_a_full_dimension(%t: !row) -> (index, index) {
  %rows = mask.broadcast %t along [0] : !row -> !square
  %added = mask.valid_dim %rows, 0 : !square
  %kept = mask.valid_dim %rows, 1 : !square
  return %added, %kept : index, index
}

// CHECK-LABEL: func @extent_of_a_new_buffer_stays
//       CHECK:   mask.set_valid_shape
//  CHECK-NEXT:   %[[N:.+]] = mask.valid_dim
//  CHECK-NEXT:   return %[[N]]
func.func @extent_of_a_new_buffer_stays(%n: index) -> index {
  %b = mask.alloc_tile : !mask.buffer<4xf32>
  mask.set_valid_shape %b to [%n] : !mask.buffer<4xf32>
  %extent = mask.valid_dim %b, 0 : !mask.buffer<4xf32>
  return %extent : index
}

// CHECK-LABEL: func @narrow_that_cuts_nothing
//  CHECK-SAME:   (%[[T:[^:]+]]:
//       CHECK:   %[[EMPTY:.+]] = mask.narrow %[[T]]
//  CHECK-NEXT:   return %[[T]], %[[EMPTY]], %[[EMPTY]]
func.func @narrow_that_cuts_nothing(%t: !row) -> (!row, !row, !row) {
  %c4 = arith.constant 4 : index
  %minus = arith.constant -1 : index
  %all = mask.narrow %t to [%c4] : !row
  %empty = mask.narrow %t to [%minus] : !row
  %again = mask.narrow %empty to [%minus] : !row
  return %all, %empty, %again : !row, !row, !row
}

// CHECK-LABEL: func @vector_round_trips
//  CHECK-SAME:   (%[[V:[^:]+]]: vector<4xf32>, %[[T:[^:]+]]:
//  CHECK-NEXT:   %[[FILLED:.+]] = mask.to_vector %[[T]]
//  CHECK-NEXT:   %[[FULL:.+]] = mask.from_vector %[[FILLED]]
//  CHECK-NEXT:   return %[[V]], %[[FULL]]
func.func @vector_round_trips(%v: vector<4xf32>, %t: !row, %x: f32) -> (vector<4xf32>, !row) {
  %tile = mask.from_vector %v : !row
  %same = mask.to_vector %tile with %x : !row
  %filled = mask.to_vector %t with %x : !row
  %full = mask.from_vector %filled : !row
  return %same, %full : vector<4xf32>, !row
}

// CHECK-LABEL: func @transposes_compose
//  CHECK-SAME:   (%[[T:[^:]+]]:
//  CHECK-NEXT:   %[[R:.+]] = mask.transpose %[[T]] by [2, 1, 0]
//  CHECK-NEXT:   return %[[R]], %[[T]]
func.func @transposes_compose(%t: !mask.tile<2x3x4xf32>)
    -> (!mask.tile<4x3x2xf32>, !mask.tile<2x3x4xf32>) {
  %a = mask.transpose %t by [1, 2, 0] : !mask.tile<2x3x4xf32> -> !mask.tile<3x4x2xf32>
  %b = mask.transpose %a by [1, 0, 2] : !mask.tile<3x4x2xf32> -> !mask.tile<4x3x2xf32>
  %c = mask.transpose %a by [2, 0, 1] : !mask.tile<3x4x2xf32> -> !mask.tile<2x3x4xf32>
  return %b, %c : !mask.tile<4x3x2xf32>, !mask.tile<2x3x4xf32>
}

// CHECK-LABEL: func @rearranged_splat
//  CHECK-NEXT:   %[[R:.+]] = mask.broadcast %{{.+}} : f32 -> !mask.tile<16xf32>
//  CHECK-NEXT:   return %[[R]]
func.func @rearranged_splat(%v: f32, %w: f32) -> !mask.tile<16xf32> {
  %row = mask.broadcast %v : f32 -> !row
  %rows = mask.broadcast %row along [0] : !row -> !square
  %turned = mask.transpose %rows by [1, 0] : !square -> !square
  %flat = mask.reshape %turned with %w : !square -> !mask.tile<16xf32>
  return %flat : !mask.tile<16xf32>
}

// CHECK-LABEL: func @reshape_to_the_same_capacity_still_pads
//  CHECK-NEXT:   mask.pad
func.func @reshape_to_the_same_capacity_still_pads(%t: !row, %v: f32) -> !row {
  %r = mask.reshape %t with %v : !row -> !row
  return %r : !row
}

// The unused input %u still cuts the valid shape.
// CHECK-LABEL: func @map_inputs
//  CHECK-SAME:   (%[[T:[^:]+]]: !mask.tile<4xf32>, %[[U:[^:]+]]: !mask.tile<4xf32>, %[[V:[^:]+]]:
//  CHECK-NEXT:   mask.map %[[T]], %[[U]] : !mask.tile<4xf32> (%[[E:[^:]+]]: f32, %{{[^:]+}}: f32)
//  CHECK-NEXT:     math.fma %[[E]], %[[V]], %[[E]]
func.func @map_inputs(%t: !row, %u: !row, %v: f32) -> !row {
  %splat = mask.broadcast %v : f32 -> !row
  %r = mask.map %t, %splat, %t, %u : !row (%a: f32, %b: f32, %c: f32, %unused: f32) {
    %x = math.fma %a, %b, %c : f32
    mask.yield %x : f32
  }
  return %r : !row
}

// CHECK-LABEL: func @map_that_copies
//  CHECK-SAME:   (%[[T:[^:]+]]:
//  CHECK-NEXT:   %[[CUT:.+]] = mask.map
//       CHECK:   return %[[T]], %[[CUT]]
func.func @map_that_copies(%t: !row, %u: !row) -> (!row, !row) {
  %copy = mask.map %t : !row (%a: f32) {
    mask.yield %a : f32
  }
  %cut = mask.map %t, %u : !row (%a: f32, %b: f32) {
    mask.yield %a : f32
  }
  return %copy, %cut : !row, !row
}

// CHECK-LABEL: func @true_masks
//       CHECK:   mask.store %{{.+}}] : !mask.tile
//  CHECK-NEXT:   mask.store %{{.+}}] where
func.func @true_masks(%t: !row, %x: memref<?xf32>, %n: index) {
  %true = arith.constant true
  %full = mask.broadcast %true : i1 -> !bits
  %short = mask.narrow %full to [%n] : !bits
  mask.store %t, %x[%n] where %full : !row, memref<?xf32>
  mask.store %t, %x[%n] where %short : !row, memref<?xf32>
  return
}

// CHECK-LABEL: func @sizes_that_cut_nothing
//       CHECK:   mask.load %{{[^ ]+}} : memref<8xf32>
//  CHECK-NEXT:   mask.load %{{[^ ]+}} sizes
func.func @sizes_that_cut_nothing(%x: memref<8xf32>, %i: index) -> (!row, !row) {
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %any = memref.cast %x : memref<8xf32> to memref<?xf32>
  %all = mask.load %any[%i] sizes [%c4] : memref<?xf32> -> !row
  %some = mask.load %any[%i] sizes [%c3] : memref<?xf32> -> !row
  return %all, %some : !row, !row
}

// CHECK-LABEL: func @store_keeps_a_tensors_shape
//       CHECK:   %[[EIGHT:.+]] = arith.constant 8 : index
//       CHECK:   mask.store {{.+}} sizes {{.+}} tensor<8xf32>
//       CHECK:   return %{{.+}}, %[[EIGHT]]
func.func @store_keeps_a_tensors_shape(%t: !row, %x: tensor<8xf32>, %i: index) -> (tensor<?xf32>, index) {
  %c0 = arith.constant 0 : index
  %any = tensor.cast %x : tensor<8xf32> to tensor<?xf32>
  %y = mask.store %t, %any[%i] sizes [%i] : !row, tensor<?xf32>
  %n = tensor.dim %y, %c0 : tensor<?xf32>
  return %y, %n : tensor<?xf32>, index
}
