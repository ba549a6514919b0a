// RUN: mask-opt %s --split-input-file --verify-diagnostics

func.func @unknown_strategy(%n: index) {
  // expected-error @below {{expects mask.strategy to be one of auto, mask, peel, overlap, pad, pad-mask, but got "skip"}}
  scf.for %i = %n to %n step %n {
  } {mask.strategy = "skip"}
  return
}

// -----

func.func @strategies_on_a_loop(%n: index) {
  // expected-error @below {{expects mask.strategy to be a list only on a structured linalg op}}
  scf.for %i = %n to %n step %n {
  } {mask.strategy = ["peel"]}
  return
}

// -----

func.func @too_few_strategies(%x: memref<?x?xf32>) {
  // expected-error @below {{expects mask.strategy to have one entry for each of the 2 loops, but got 1}}
  linalg.copy {mask.strategy = ["peel"]} ins(%x : memref<?x?xf32>) outs(%x : memref<?x?xf32>)
  return
}

// -----

func.func @sizes_of_another_kind(%x: memref<?x?xf32>) {
  // expected-error @below {{expects mask.tile_sizes to be an array<i64>, but got [4, 4]}}
  linalg.copy {mask.tile_sizes = [4, 4]} ins(%x : memref<?x?xf32>) outs(%x : memref<?x?xf32>)
  return
}

// -----

func.func @huge_sizes(%x: memref<?x?xf32>) {
  // expected-error @below {{expects a capacity of at most 67108864 elements, but got [1000000000, 1000000000]}}
  linalg.copy {mask.tile_sizes = array<i64: 1000000000, 1000000000>} ins(%x : memref<?x?xf32>) outs(%x : memref<?x?xf32>)
  return
}

// -----

func.func @ordered_loop(%n: index) {
  // expected-error @below {{expects mask.ordered only on a linalg op}}
  scf.for %i = %n to %n step %n {
  } {mask.ordered}
  return
}

// -----

func.func @associative_with_a_value(%x: memref<?x?xf32>) {
  // expected-error @below {{expects mask.associative to have no value, but got false}}
  linalg.copy {mask.associative = false} ins(%x : memref<?x?xf32>) outs(%x : memref<?x?xf32>)
  return
}

// -----

func.func @independent_copy(%x: memref<?x?xf32>) {
  // expected-error @below {{expects mask.independent only on an scf.for}}
  linalg.copy {mask.independent} ins(%x : memref<?x?xf32>) outs(%x : memref<?x?xf32>)
  return
}

// -----

// expected-error @below {{has the unknown argument attribute mask.unique}}
func.func private @f(memref<?xf32> {mask.unique})

// -----

func.func @misspelt_name(%n: index) {
  // expected-error @below {{has the unknown attribute mask.stratgy}}
  scf.for %i = %n to %n step %n {
  } {mask.stratgy = "peel"}
  return
}
