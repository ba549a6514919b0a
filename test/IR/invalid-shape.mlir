// RUN: mask-opt %s --split-input-file --verify-diagnostics

func.func @float_iota() {
  // expected-error @below {{expects integer or index elements, but got '!mask.tile<4xf32>'}}
  %r = mask.iota along 0 : !mask.tile<4xf32>
  return
}

// -----

func.func @iota_dimension() {
  // expected-error @below {{expects a dimension of '!mask.tile<4xi32>', but got -1}}
  %r = mask.iota along -1 : !mask.tile<4xi32>
  return
}

// -----

func.func @scalar_with_dimensions(%v: f32) {
  // expected-error @below {{expects no dimensions for a scalar, but got [0]}}
  %r = mask.broadcast %v along [0] : f32 -> !mask.tile<4xf32>
  return
}

// -----

func.func @broadcast_dimensions(%t: !mask.tile<4xf32>) {
  // expected-error @below {{expects the dimensions to be strictly increasing and in [0, 2), but got [2]}}
  %r = mask.broadcast %t along [2] : !mask.tile<4xf32> -> !mask.tile<4x8xf32>
  return
}

// -----

func.func @broadcast_capacity(%t: !mask.tile<4xf32>) {
  // expected-error @below {{expects the result without dimensions [0] to have the capacity of '!mask.tile<4xf32>', but got '!mask.tile<4x8xf32>'}}
  %r = mask.broadcast %t along [0] : !mask.tile<4xf32> -> !mask.tile<4x8xf32>
  return
}

// -----

func.func @broadcast_elements(%v: i32) {
  // expected-error @below {{expects the result to have the elements of 'i32', but got '!mask.tile<4xf32>'}}
  %r = mask.broadcast %v : i32 -> !mask.tile<4xf32>
  return
}

// -----

func.func @no_permutation(%t: !mask.tile<4x8xf32>) {
  // expected-error @below {{expects a permutation of the dimensions of '!mask.tile<4x8xf32>', but got [1, 1]}}
  %r = mask.transpose %t by [1, 1] : !mask.tile<4x8xf32> -> !mask.tile<4x8xf32>
  return
}

// -----

func.func @transposed_type(%t: !mask.tile<4x8xf32>) {
  // expected-error @below {{expects the result type '!mask.tile<8x4xf32>', but got '!mask.tile<4x8xf32>'}}
  %r = mask.transpose %t by [1, 0] : !mask.tile<4x8xf32> -> !mask.tile<4x8xf32>
  return
}

// -----

func.func @pad_nothing(%t: !mask.tile<4xf32>, %v: f32) {
  // expected-error @below {{expects dims to name at least one dimension}}
  %r = mask.pad %t with %v dims [] : !mask.tile<4xf32>
  return
}

// -----

func.func @pad_dimension(%t: !mask.tile<4xf32>, %v: f32) {
  // expected-error @below {{expects dims to be strictly increasing and in [0, 1), but got [1]}}
  %r = mask.pad %t with %v dims [1] : !mask.tile<4xf32>
  return
}

// -----

func.func @reshape_across_dimensions(%t: !mask.tile<4x8xf32>, %v: f32) {
  // expected-error @below {{expects the result to split or merge adjacent dimensions of '!mask.tile<4x8xf32>', but got '!mask.tile<8x4xf32>'}}
  %r = mask.reshape %t with %v : !mask.tile<4x8xf32> -> !mask.tile<8x4xf32>
  return
}

// -----

func.func @narrow_sizes(%t: !mask.tile<4x8xf32>, %n: index) {
  // expected-error @below {{expects one size for each dimension of '!mask.tile<4x8xf32>', but got 1}}
  %r = mask.narrow %t to [%n] : !mask.tile<4x8xf32>
  return
}

// -----

func.func @extent_dimension(%t: !mask.tile<4xf32>) {
  // expected-error @below {{expects a dimension of '!mask.tile<4xf32>', but got 1}}
  %n = mask.valid_dim %t, 1 : !mask.tile<4xf32>
  return
}

// -----

func.func @scalable_vector(%v: vector<[4]xf32>) {
  // expected-error @below {{the source has the capacity and elements of the result}}
  %r = "mask.from_vector"(%v) : (vector<[4]xf32>) -> !mask.tile<4xf32>
  return
}
