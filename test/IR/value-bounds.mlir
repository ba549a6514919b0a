// An affine.min loses the operand that value bounds prove to be no smaller.

// RUN: mask-opt %s --pass-pipeline='builtin.module(func.func(affine-simplify-min-max),canonicalize)' | FileCheck %s

!view = memref<?xf32, strided<[1], offset: ?>>
#below_9 = affine_map<()[n] -> (n, 9)>
#below_7 = affine_map<()[n] -> (n, 7)>

// CHECK-LABEL: func @extent
//  CHECK-NEXT:   %[[N:.+]] = mask.valid_dim
//  CHECK-NEXT:   %[[CUT:.+]] = affine.min
//  CHECK-NEXT:   return %[[N]], %[[CUT]]
func.func @extent(%t: !mask.tile<8xf32>) -> (index, index) {
  %n = mask.valid_dim %t, 0 : !mask.tile<8xf32>
  %same = affine.min #below_9()[%n]
  %cut = affine.min #below_7()[%n]
  return %same, %cut : index, index
}

// CHECK-LABEL: func @view_of_a_buffer
//       CHECK:   %[[N:.+]] = memref.dim
//  CHECK-NEXT:   %[[CUT:.+]] = affine.min
//  CHECK-NEXT:   return %[[N]], %[[CUT]]
func.func @view_of_a_buffer(%b: !mask.buffer<8xf32>, %i: index) -> (index, index) {
  %c0 = arith.constant 0 : index
  %v = mask.tile_view %b[%i] sizes [%i] : !mask.buffer<8xf32> -> !view
  %n = memref.dim %v, %c0 : !view
  %same = affine.min #below_9()[%n]
  %cut = affine.min #below_7()[%n]
  return %same, %cut : index, index
}

// CHECK-LABEL: func @view_of_a_constant_size
//       CHECK:   %[[N:.+]] = memref.dim
//  CHECK-NEXT:   return %[[N]]
func.func @view_of_a_constant_size(%x: memref<?xf32>, %i: index) -> index {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  %v = mask.tile_view %x[%i] sizes [%c8] : memref<?xf32> -> !view
  %n = memref.dim %v, %c0 : !view
  %same = affine.min #below_9()[%n]
  return %same : index
}
