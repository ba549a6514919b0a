// RUN: mask-opt %s --transform-interpreter --split-input-file --verify-diagnostics

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.negf"]} in %root
        : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{but got 'skip'}}
    transform.mask.set_strategy %op ["skip"] : !transform.any_op
    transform.yield
  }
}

// -----

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.negf"]} in %root
        : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{expects at least one strategy}}
    transform.mask.set_strategy %op [] : !transform.any_op
    transform.yield
  }
}

// -----

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.negf"]} in %root
        : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{-1}}
    transform.mask.vectorize %op tile_sizes [-1] : !transform.any_op
    transform.yield
  }
}

// -----

func.func @f(%x: memref<?xf32>) {
  // expected-note @below {{the target}}
  linalg.negf ins(%x : memref<?xf32>) outs(%x : memref<?xf32>)
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.negf"]} in %root
        : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{expects a linalg op with 2 loops}}
    transform.mask.set_strategy %op ["mask", "peel"] : !transform.any_op
    transform.yield
  }
}

// -----

func.func @f(%x: memref<?xf32>) {
  // expected-note @below {{the target}}
  linalg.negf ins(%x : memref<?xf32>) outs(%x : memref<?xf32>)
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.negf"]} in %root
        : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{expects a linalg op with 2 loops}}
    transform.mask.vectorize %op tile_sizes [4, 8] : !transform.any_op
    transform.yield
  }
}

// -----

// expected-note @below {{when applied to this op}}
func.func @f(%x: memref<?xf32>) {
  linalg.negf ins(%x : memref<?xf32>) outs(%x : memref<?xf32>)
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["func.func"]} in %root
        : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{failed to apply}}
    transform.mask.vectorize %op : !transform.any_op
    transform.yield
  }
}
