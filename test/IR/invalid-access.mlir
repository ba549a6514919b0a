// RUN: mask-opt %s --split-input-file --verify-diagnostics

func.func @too_few_offsets(%x: memref<?x?xf32>, %i: index) {
  // expected-error @below {{expects one offset for each dimension of 'memref<?x?xf32>', but got 1}}
  %t = mask.load %x[%i] : memref<?x?xf32> -> !mask.tile<4xf32>
  return
}

// -----

func.func @rank_too_high(%x: memref<?x?xf32>, %i: index) {
  // expected-error @below {{expects a tile of at most the rank of 'memref<?x?xf32>', but got '!mask.tile<2x2x2xf32>'}}
  %t = mask.load %x[%i, %i] : memref<?x?xf32> -> !mask.tile<2x2x2xf32>
  return
}

// -----

func.func @too_many_sizes(%x: memref<?x?xf32>, %i: index) {
  // expected-error @below {{expects one size for each dimension of '!mask.tile<4xf32>', but got 2}}
  %t = mask.load %x[%i, %i] sizes [%i, %i] : memref<?x?xf32> -> !mask.tile<4xf32>
  return
}

// -----

func.func @too_many_dims(%x: memref<?x?xf32>, %i: index) {
  // expected-error @below {{expects one entry of dims for each dimension of '!mask.tile<4xf32>', but got 2}}
  %t = mask.load %x[%i, %i] dims [0, 1] : memref<?x?xf32> -> !mask.tile<4xf32>
  return
}

// -----

func.func @dims_out_of_order(%x: memref<?x?xf32>, %i: index) {
  // expected-error @below {{expects dims to be strictly increasing and in [0, 2), but got [1, 0]}}
  %t = mask.load %x[%i, %i] dims [1, 0] : memref<?x?xf32> -> !mask.tile<4x8xf32>
  return
}

// -----

func.func @other_elements(%x: memref<?x?xf32>, %i: index, %t: !mask.tile<4xi32>) {
  // expected-error @below {{expects the tile to have the elements of 'memref<?x?xf32>', but got '!mask.tile<4xi32>'}}
  mask.store %t, %x[%i, %i] : !mask.tile<4xi32>, memref<?x?xf32>
  return
}

// -----

func.func @layout_without_strides(%x: memref<8xf32, affine_map<(i) -> (i mod 3)>>, %i: index) {
  // expected-error @below {{must be strided memref, ranked tensor or buffer}}
  %t = mask.load %x[%i] : memref<8xf32, affine_map<(i) -> (i mod 3)>> -> !mask.tile<4xf32>
  return
}

// -----

func.func @mask_dims_alone(%x: memref<?x?xf32>, %i: index) {
  // expected-error @below {{expects mask_dims only with a mask}}
  %t = mask.load %x[%i, %i] mask_dims [0] : memref<?x?xf32> -> !mask.tile<4x8xf32>
  return
}

// -----

func.func @mask_dims_past_the_rank(%x: memref<?x?xf32>, %i: index, %m: !mask.tile<4xi1>) {
  // expected-error @below {{expects mask_dims to be strictly increasing and in [0, 2), but got [2]}}
  %t = mask.load %x[%i, %i] where %m mask_dims [2] : memref<?x?xf32> -> !mask.tile<4x8xf32>
  return
}

// -----

func.func @generic_mask_dims_past_the_rank(%x: memref<?x?xf32>, %i: index, %m: !mask.tile<4xi1>) {
  // expected-error @below {{expects mask_dims to be strictly increasing and in [0, 2), but got [2]}}
  %t = "mask.load"(%x, %i, %i, %m) <{mask_dims = array<i64: 2>, operandSegmentSizes = array<i32: 1, 2, 0, 1, 0>}>
      : (memref<?x?xf32>, index, index, !mask.tile<4xi1>) -> !mask.tile<4x8xf32>
  return
}

// -----

func.func @mask_without_its_dims(%x: memref<?x?xf32>, %i: index, %m: !mask.tile<4xi1>) {
  // expected-error @below {{expects mask_dims for a mask of lower rank than '!mask.tile<4x8xf32>', but got '!mask.tile<4xi1>' without them}}
  %t = "mask.load"(%x, %i, %i, %m) <{operandSegmentSizes = array<i32: 1, 2, 0, 1, 0>}>
      : (memref<?x?xf32>, index, index, !mask.tile<4xi1>) -> !mask.tile<4x8xf32>
  return
}

// -----

func.func @mask_of_another_shape(%x: memref<?x?xf32>, %i: index, %m: !mask.tile<4xi1>) {
  // expected-error @below {{expects a mask of type '!mask.tile<8xi1>', but got '!mask.tile<4xi1>'}}
  %t = "mask.load"(%x, %i, %i, %m) <{mask_dims = array<i64: 1>, operandSegmentSizes = array<i32: 1, 2, 0, 1, 0>}>
      : (memref<?x?xf32>, index, index, !mask.tile<4xi1>) -> !mask.tile<4x8xf32>
  return
}

// -----

func.func @mask_of_bytes(%x: memref<?x?xf32>, %i: index, %m: !mask.tile<4x8xi8>) {
  // expected-error @below {{expects a mask of type '!mask.tile<4x8xi1>', but got '!mask.tile<4x8xi8>'}}
  %t = "mask.load"(%x, %i, %i, %m) <{operandSegmentSizes = array<i32: 1, 2, 0, 1, 0>}>
      : (memref<?x?xf32>, index, index, !mask.tile<4x8xi8>) -> !mask.tile<4x8xf32>
  return
}

// -----

// expected-note @below {{prior use here}}
func.func @written_without_its_dims(%x: memref<?x?xf32>, %i: index, %m: !mask.tile<4xi1>) {
  // expected-error @below {{expects different type than prior uses: '!mask.tile<4x4xi1>' vs '!mask.tile<4xi1>'}}
  %t = mask.load %x[%i, %i] where %m : memref<?x?xf32> -> !mask.tile<4x4xf32>
  return
}

// -----

func.func @tensor_without_result(%x: tensor<?xf32>, %i: index, %t: !mask.tile<4xf32>) {
  // expected-error @below {{expected the number of tensor results (0) to be equal to the number of output tensors (1)}}
  "mask.store"(%t, %x, %i) <{operandSegmentSizes = array<i32: 1, 1, 1, 0, 0>}>
      : (!mask.tile<4xf32>, tensor<?xf32>, index) -> ()
  return
}

// -----

func.func @too_few_indices(%x: memref<?x?xf32>, %i: index, %j: !mask.tile<4xi32>) {
  // expected-error @below {{expects one index for each dimension of 'memref<?x?xf32>', but got 1}}
  %t = mask.gather %x[%j] : memref<?x?xf32>[!mask.tile<4xi32>] -> !mask.tile<4xf32>
  return
}

// -----

func.func @only_scalar_indices(%x: memref<?x?xf32>, %i: index) {
  // expected-error @below {{expects at least one index to be a tile}}
  %t = mask.gather %x[%i, %i] : memref<?x?xf32>[index, index] -> !mask.tile<4xf32>
  return
}

// -----

func.func @float_indices(%x: memref<?x?xf32>, %i: index, %t: !mask.tile<4xf32>) {
  // expected-error @below {{expects integer indices with the capacity of '!mask.tile<4xf32>' or of its leading dimensions, but got '!mask.tile<4xf32>'}}
  mask.scatter %t, %x[%i, %t] : !mask.tile<4xf32>, memref<?x?xf32>[index, !mask.tile<4xf32>]
  return
}

// -----

func.func @hint_of_another_rank(%x: tensor<?xf32>) {
  // expected-error @below {{expects one size for each dimension of 'tensor<?xf32>', but got 2}}
  %y = mask.tile_hint %x sizes [4, 4] : tensor<?xf32>
  return
}

// -----

func.func @negative_hint(%x: tensor<?xf32>) {
  // expected-error @below {{expects tile sizes of at least 0, but got [-1]}}
  %y = mask.tile_hint %x sizes [-1] : tensor<?xf32>
  return
}

// -----

func.func @huge_hint(%x: tensor<?xf32>) {
  // expected-error @below {{expects a capacity of at most 67108864 elements, but got [1000000000]}}
  %y = mask.tile_hint %x sizes [1000000000] : tensor<?xf32>
  return
}
