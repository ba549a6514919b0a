// RUN: mask-opt %s --split-input-file --verify-diagnostics

func.func @past_the_capacity(%t: !mask.tile<4xf32>) {
  // expected-error @below {{along dimension 0 it takes 3 positions from 2 on}}
  %r = mask.slice %t[2] strides [2] : !mask.tile<4xf32> -> !mask.tile<2xf32>
  return
}

// -----

func.func @before_the_start(%t: !mask.tile<4xf32>) {
  // expected-error @below {{it takes 2 positions from -1 on}}
  %r = mask.slice %t[-1] : !mask.tile<4xf32> -> !mask.tile<2xf32>
  return
}

// -----

func.func @negative_stride(%t: !mask.tile<4xf32>) {
  // expected-error @below {{expects strides from 0 to}}
  %r = mask.slice %t[3] strides [-1] : !mask.tile<4xf32> -> !mask.tile<2xf32>
  return
}

// -----

func.func @higher_rank(%t: !mask.tile<4xf32>) {
  // expected-error @below {{at most the rank of}}
  %r = mask.slice %t[0] : !mask.tile<4xf32> -> !mask.tile<1x2xf32>
  return
}

// -----

func.func @wrong_total(%t: !mask.tile<4xf32>) {
  // expected-error @below {{the inputs' capacity of 8 along dimension 0}}
  %r = mask.concat %t, %t along 0 : !mask.tile<4xf32>, !mask.tile<4xf32> -> !mask.tile<9xf32>
  return
}

// -----

func.func @unequal_turns(%t: !mask.tile<4xf32>, %u: !mask.tile<2xf32>) {
  // expected-error @below {{expects interleaved inputs to have one type}}
  %r = mask.concat %t, %u along 0 interleaved : !mask.tile<4xf32>, !mask.tile<2xf32> -> !mask.tile<6xf32>
  return
}

// -----

func.func @no_such_dimension(%t: !mask.tile<4xf32>) {
  // expected-error @below {{but got 1}}
  %r = mask.flip %t along 1 : !mask.tile<4xf32>
  return
}

// -----

func.func @kind_for_integers(%t: !mask.tile<4xf32>, %x: memref<?xf32>, %i: index) {
  // expected-error @below {{expects a kind for 'f32' (addf, maximumf, minimumf, maxnumf, minnumf or assign), but got xori}}
  %r = mask.atomic_store xori %t, %x[%i] : !mask.tile<4xf32>, memref<?xf32>
  return
}

// -----

func.func @kind_for_floats(%t: !mask.tile<4xi32>, %x: memref<?xi32>) {
  // expected-error @below {{but got addf}}
  %r = mask.atomic_scatter addf %t, %x[%t] : !mask.tile<4xi32>, memref<?xi32>[!mask.tile<4xi32>]
  return
}

// -----

func.func @no_flags(%t: !mask.tile<4xf32>) {
  // expected-error @below {{expects a tile of i1}}
  mask.assert %t, "message" : !mask.tile<4xf32>
  return
}

// -----

func.func private @again(%v: f32) -> f32 {
  %r = func.call @again(%v) : (f32) -> f32
  return %r : f32
}
func.func @recursive_callee(%t: !mask.tile<4xf32>) {
  // expected-error @below {{one block that is not recursive, but got @again}}
  %r = mask.map %t : !mask.tile<4xf32> (%v: f32) {
    %w = func.call @again(%v) : (f32) -> f32
    mask.yield %w : f32
  }
  return
}
