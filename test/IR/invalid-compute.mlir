// RUN: mask-opt %s --split-input-file --verify-diagnostics

func.func @no_inputs(%v: f32) {
  // expected-error @below {{expects at least one input}}
  %r = "mask.map"() ({
    mask.yield %v : f32
  }) : () -> !mask.tile<4xf32>
  return
}

// -----

func.func @no_results(%t: !mask.tile<4xf32>) {
  // expected-error @below {{expects at least one result}}
  "mask.map"(%t) ({
  ^bb0(%e: f32):
    mask.yield
  }) : (!mask.tile<4xf32>) -> ()
  return
}

// -----

func.func @two_capacities(%t: !mask.tile<4xf32>, %u: !mask.tile<8xf32>) {
  // expected-error @below {{expects all inputs to have the capacity of '!mask.tile<4xf32>', but got '!mask.tile<8xf32>'}}
  %r = mask.map { arith.addf } %t, %u : !mask.tile<4xf32>, !mask.tile<8xf32>
  return
}

// -----

func.func @result_capacity(%t: !mask.tile<4xf32>) {
  // expected-error @below {{expects all results to have the capacity of '!mask.tile<4xf32>', but got '!mask.tile<8xf32>'}}
  %r = mask.map { arith.negf } %t : !mask.tile<4xf32> -> !mask.tile<8xf32>
  return
}

// -----

func.func @argument_types(%t: !mask.tile<4xf32>, %v: f32) {
  // expected-error @below {{expects the region to take ('f32'), but it takes ('i32')}}
  %r = mask.map %t : !mask.tile<4xf32> (%e: i32) {
    mask.yield %v : f32
  }
  return
}

// -----

func.func @yielded_types(%t: !mask.tile<4xf32>) {
  // expected-error @below {{expects the region to yield ('f32'), but it yields ('f32', 'f32')}}
  %r = mask.map %t : !mask.tile<4xf32> (%e: f32) {
    mask.yield %e, %e : f32, f32
  }
  return
}

// -----

func.func @other_terminator(%t: !mask.tile<4xf32>) {
  // expected-error @below {{expects the region to end in 'mask.yield'}}
  %r = mask.map %t : !mask.tile<4xf32> (%e: f32) {
    llvm.unreachable
  }
  return
}

// -----

func.func @memory_effect(%t: !mask.tile<4xf32>, %x: memref<f32>) {
  // expected-error @below {{expects a region without memory effects, but got 'memref.load'}}
  %r = mask.map %t : !mask.tile<4xf32> (%e: f32) {
    %v = memref.load %x[] : memref<f32>
    mask.yield %v : f32
  }
  return
}

// -----

func.func @tensor_in_region(%t: !mask.tile<4xf32>, %x: tensor<f32>) {
  // expected-error @below {{expects a region of scalar ops, but got 'tensor.extract' on 'tensor<f32>'}}
  %r = mask.map %t : !mask.tile<4xf32> (%e: f32) {
    %v = tensor.extract %x[] : tensor<f32>
    mask.yield %v : f32
  }
  return
}

// -----

func.func @short_form_operands(%t: !mask.tile<4xf32>) {
  // expected-error @below {{'arith.addf' op expected 2 operands, but found 1}}
  %r = mask.map { arith.addf } %t : !mask.tile<4xf32>
  return
}

// -----

func.func @short_form_attribute(%t: !mask.tile<4xf32>) {
  // expected-error @below {{attribute 'fastmath' failed to satisfy constraint}}
  %r = mask.map { arith.negf {fastmath = 1} } %t : !mask.tile<4xf32>
  return
}

// -----

func.func @too_few_inits(%t: !mask.tile<4xf32>, %v: f32) {
  // expected-error @below {{expects one initial value for each of the 2 inputs, but got 1}}
  %r = mask.reduce { math.fma } %t, %t into %v over [0] : !mask.tile<4xf32> -> f32
  return
}

// -----

func.func @no_dimensions(%t: !mask.tile<4xf32>) {
  // expected-error @below {{expects at least one dimension to reduce}}
  %r = mask.reduce { arith.addf } %t into %t over [] : !mask.tile<4xf32>
  return
}

// -----

func.func @dimension_past_the_rank(%t: !mask.tile<4xf32>, %v: f32) {
  // expected-error @below {{expects the dimensions to be strictly increasing and in [0, 1), but got [1]}}
  %r = mask.reduce { arith.addf } %t into %v over [1] : !mask.tile<4xf32>
  return
}

// -----

func.func @generic_repeated_dimension(%t: !mask.tile<4xf32>, %v: f32) {
  // expected-error @below {{expects the dimensions to be strictly increasing and in [0, 1), but got [0, 0]}}
  %r = "mask.reduce"(%t, %v) <{dimensions = array<i64: 0, 0>, operandSegmentSizes = array<i32: 1, 1, 0>}> ({
  ^bb0(%e: f32, %acc: f32):
    mask.yield %e : f32
  }) : (!mask.tile<4xf32>, f32) -> f32
  return
}

// -----

func.func @init_type(%t: !mask.tile<4x8xf32>, %v: f32) {
  // expected-error @below {{expects an initial value of type '!mask.tile<4xf32>', but got 'f32'}}
  %r = mask.reduce { arith.addf } %t into %v over [1] : !mask.tile<4x8xf32> -> f32
  return
}

// -----

func.func @result_type(%t: !mask.tile<4xf32>, %v: f32) {
  // expected-error @below {{expects the result types ('f32'), but got ('f64')}}
  %r = "mask.reduce"(%t, %v) <{dimensions = array<i64: 0>, operandSegmentSizes = array<i32: 1, 1, 0>}> ({
  ^bb0(%e: f32, %acc: f32):
    mask.yield %e : f32
  }) : (!mask.tile<4xf32>, f32) -> f64
  return
}

// -----

func.func @associative_across_types(%t: !mask.tile<4xf32>, %v: f64) {
  // expected-error @below {{expects an associative op to accumulate the elements of '!mask.tile<4xf32>', but got 'f64'}}
  %r = mask.reduce %t into %v over [0] associative : !mask.tile<4xf32> -> f64 (%e: f32, %acc: f64) {
    mask.yield %acc : f64
  }
  return
}

// -----

func.func @scan_of_two_dimensions(%t: !mask.tile<4x8xf32>, %v: f32) {
  // expected-error @below {{expects one dimension, but got 2}}
  %r:2 = mask.scan { arith.addf } %t into %v over [0, 1] : !mask.tile<4x8xf32>
  return
}

// -----

func.func @scan_without_init(%t: !mask.tile<4xf32>, %v: f32) {
  // expected-error @below {{expects one initial value for each input, but got 3 operands}}
  %r:2 = mask.scan { math.fma } %t, %t into %v over [0] : !mask.tile<4xf32> -> f32
  return
}

// -----

func.func @scan_of_complex(%t: !mask.tile<4xf32>, %v: complex<f32>) {
  // expected-error @below {{expects scalar elements, but got 'complex<f32>'}}
  %r:2 = mask.scan { arith.addf } %t into %v over [0] : !mask.tile<4xf32> -> complex<f32>
  return
}

// -----

func.func @two_maps(%a: !mask.tile<4xf32>, %b: !mask.tile<4xf32>, %c: f32) {
  // expected-error @below {{expects 3 indexing maps, but got 2}}
  %r = mask.contract %a, %b into %c
      indexing_maps [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>]
      : !mask.tile<4xf32>, !mask.tile<4xf32> into f32
  return
}

// -----

func.func @window(%a: !mask.tile<4xf32>, %b: !mask.tile<4xf32>, %c: f32) {
  // expected-error @below {{expects projected permutations of one nest of loops, but got affine_map<(d0) -> (d0 + 1)>}}
  %r = mask.contract %a, %b into %c
      indexing_maps [affine_map<(k) -> (k)>, affine_map<(k) -> (k + 1)>, affine_map<(k) -> ()>]
      : !mask.tile<4xf32>, !mask.tile<4xf32> into f32
  return
}

// -----

func.func @map_rank(%a: !mask.tile<4xf32>, %b: !mask.tile<4xf32>, %c: f32) {
  // expected-error @below {{expects one map result for each dimension of 'f32', but got 1}}
  %r = mask.contract %a, %b into %c
      indexing_maps [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> (k)>]
      : !mask.tile<4xf32>, !mask.tile<4xf32> into f32
  return
}

// -----

func.func @unused_loop(%a: !mask.tile<4xf32>, %b: !mask.tile<4xf32>, %c: f32) {
  // expected-error @below {{expects every loop in some operand, but loop 1 is in none}}
  %r = mask.contract %a, %b into %c
      indexing_maps [affine_map<(k, l) -> (k)>, affine_map<(k, l) -> (k)>, affine_map<(k, l) -> ()>]
      : !mask.tile<4xf32>, !mask.tile<4xf32> into f32
  return
}

// -----

func.func @loop_capacities(%a: !mask.tile<4xf32>, %b: !mask.tile<8xf32>, %c: f32) {
  // expected-error @below {{expects one capacity for loop 0, but got 4 and 8}}
  %r = mask.contract %a, %b into %c
      indexing_maps [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>]
      : !mask.tile<4xf32>, !mask.tile<8xf32> into f32
  return
}

// -----

func.func @narrow_accumulator(%a: !mask.tile<4xf32>, %b: !mask.tile<4xf32>, %c: f16) {
  // expected-error @below {{expects elements that extend to 'f16', but got '!mask.tile<4xf32>'}}
  %r = mask.contract %a, %b into %c
      indexing_maps [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>]
      : !mask.tile<4xf32>, !mask.tile<4xf32> into f16
  return
}

// -----

func.func @unsigned_floats(%a: !mask.tile<4xf32>, %b: !mask.tile<4xf32>, %c: f32) {
  // expected-error @below {{expects unsigned operands to be integers, but got 'f32'}}
  %r = mask.contract %a, %b into %c
      indexing_maps [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>] lhs_unsigned
      : !mask.tile<4xf32>, !mask.tile<4xf32> into f32
  return
}

// -----

func.func @accumulator_of_rank_0(%a: !mask.tile<4xf32>, %b: !mask.tile<4xf32>, %c: !mask.tile<f32>) {
  // expected-error @below {{expects a scalar accumulator if no dimension is kept, but got '!mask.tile<f32>'}}
  %r = mask.contract %a, %b into %c
      indexing_maps [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>]
      : !mask.tile<4xf32>, !mask.tile<4xf32> into !mask.tile<f32>
  return
}
