// RUN: mask-opt %s --mask-lower-to-llvm --split-input-file --verify-diagnostics -o /dev/null
// RUN: mask-opt %s --mask-lower-to-nvvm --split-input-file --verify-diagnostics -o /dev/null

#rows = #sparse_tensor.encoding<{map = (i, j) -> (i : dense, j : compressed)}>
// expected-error @below {{expects dense tensors, but got one with a sparse encoding}}
func.func @sparse(%x: tensor<?x?xf32, #rows>) {
  return
}

// -----

func.func @unknown(%x: tensor<8xf32>) -> tensor<8xf32> {
  // expected-error @below {{'tosa.abs' op has no lowering}}
  %r = tosa.abs %x : (tensor<8xf32>) -> tensor<8xf32>
  return %r : tensor<8xf32>
}

// -----

func.func @unknown_inside(%x: tensor<8xf32>) -> tensor<8xi32> {
  %e = arith.addf %x, %x : tensor<8xf32>
  // expected-error @below {{'tosa.cast' op has no lowering}}
  %b = tosa.cast %e : (tensor<8xf32>) -> tensor<8xi32>
  %r = arith.muli %b, %b : tensor<8xi32>
  return %r : tensor<8xi32>
}

// -----

// expected-error @below {{expects a static shape, since it is mutable, public or external}}
ml_program.global private mutable @grows(dense<1.0> : tensor<3xf32>) : tensor<?xf32>

// -----

// expected-error @below {{expects a constant of its type 'tensor<4xf32>'}}
ml_program.global private @other(dense<1.0> : tensor<3xf32>) : tensor<4xf32>

// -----

func.func @no_infinity(%x: f32) -> f8E4M3FN {
  // expected-error @below {{expects a type with infinities for the mode upward}}
  %r = arith.truncf %x upward : f32 to f8E4M3FN
  return %r : f8E4M3FN
}
