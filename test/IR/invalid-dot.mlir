// RUN: mask-opt %s --split-input-file --verify-diagnostics

func.func @depth(%a: i32) {
  // expected-error @+1 {{expects words of 3 factors of 8 or 16 bits, but got 'i32'}}
  %0 = mask.dot %a, %a by 3 : i32, i32 -> i32
  return
}

// -----

func.func @bytes_as_floats(%a: i32) {
  // expected-error @+1 {{expects two bf16 in each word, for a float result}}
  %0 = mask.dot %a, %a by 4 : i32, i32 -> f32
  return
}

// -----

func.func @flush(%a: i32) {
  // expected-error @+1 {{expects 'flush' only with a float result}}
  %0 = mask.dot %a, %a by 4 flush : i32, i32 -> i32
  return
}

// -----

func.func @scalar_and_vector(%a: i32, %b: vector<4xi32>) {
  // expected-error @+1 {{expects only scalars, or only vectors}}
  %0 = mask.dot %a, %b by 4 : i32, vector<4xi32> -> vector<4xi32>
  return
}
