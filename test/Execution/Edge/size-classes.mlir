// Each schedule that a size selects at run time, on both sides of its limit.
// DEFINE: %{run} = mask-run %s --compare --options=cpu=native --options=vector-bits=128

// RUN: %{run} --entry=shift_rows --arg=mxn --arg=n --arg=mxn --sizes=m=0,1,31..33 \
// RUN:   --sizes=n=0..9,15..17,33,63..65,95..97,128,129,383..385,401 --max-cases=200
// RUN: %{run} --entry=shift_rows --arg=mxn --arg=n --arg=%%0 --sizes=m=3,40 --sizes=n=1,13,23,101,401
func.func @shift_rows(%x: memref<?x?xf32>, %shift: memref<?xf32>, %out: memref<?x?xf32>) {
  linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (j)>,
                       affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%x, %shift : memref<?x?xf32>, memref<?xf32>) outs(%out : memref<?x?xf32>) {
  ^bb0(%v: f32, %s: f32, %old: f32):
    %r = arith.subf %v, %s : f32
    linalg.yield %r : f32
  }
  return
}

// RUN: %{run} --entry=row_totals --arg=mxn --arg=m --sizes=m=0..9,17 \
// RUN:   --sizes=n=0,1,15..17,48,64,65,96,97,384,385,417 --max-cases=150
func.func @row_totals(%x: memref<?x?xi32>, %out: memref<?xi32>) {
  linalg.reduce { arith.addi } ins(%x : memref<?x?xi32>) outs(%out : memref<?xi32>) dimensions = [1]
  return
}

// RUN: %{run} --entry=softmax --arg=mxn --arg=mxn --max-allocations=0 --atol=1e-7 --sizes=m=0..9,17 \
// RUN:   --sizes=n=0,1,15..17,32,33,96,97,192,193,417 --max-cases=150
func.func @softmax(%x: tensor<?x?xf32>, %out: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %r = linalg.softmax dimension(1) ins(%x : tensor<?x?xf32>) outs(%out : tensor<?x?xf32>) -> tensor<?x?xf32>
  return %r : tensor<?x?xf32>
}

// The fill is folded into the unpacked version, and 1030 takes three panels.
// RUN: %{run} --entry=product --atol=1e-3 --arg=mxk --arg=kxn --arg=mxn --max-allocations=0 \
// RUN:   --sizes=m=5,47,50 --sizes=k=0,3,513,1030 --sizes=n=1,17,70
func.func @product(%a: memref<?x?xf32>, %b: memref<?x?xf32>, %c: memref<?x?xf32>) {
  %half = arith.constant 0.5 : f32
  linalg.fill ins(%half : f32) outs(%c : memref<?x?xf32>)
  linalg.matmul ins(%a, %b : memref<?x?xf32>, memref<?x?xf32>) outs(%c : memref<?x?xf32>)
  return
}

// A temporary of fused rows that is gathered from keeps its whole storage.
// RUN: %{run} --entry=permuted_rows --arg=mxn --arg=n:0..n --arg=m --arg=mxn --sizes=m=1,9 --sizes=n=5,40
func.func @permuted_rows(%x: memref<?x?xi32>, %order: memref<?xindex>, %sums: memref<?xi32>,
                         %out: memref<?x?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %a, %o, %s, %r = memref.distinct_objects %x, %order, %sums, %out
      : memref<?x?xi32>, memref<?xindex>, memref<?xi32>, memref<?x?xi32>
  %m = memref.dim %a, %c0 : memref<?x?xi32>
  %n = memref.dim %a, %c1 : memref<?x?xi32>
  %copy = memref.alloc(%m, %n) : memref<?x?xi32>
  linalg.copy ins(%a : memref<?x?xi32>) outs(%copy : memref<?x?xi32>)
  linalg.reduce { arith.addi } ins(%copy : memref<?x?xi32>) outs(%s : memref<?xi32>) dimensions = [1]
  linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (j)>, affine_map<(i, j) -> (i)>,
                       affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%o, %s : memref<?xindex>, memref<?xi32>) outs(%r : memref<?x?xi32>) {
  ^bb0(%j: index, %sum: i32, %old: i32):
    %i = linalg.index 0 : index
    %v = memref.load %copy[%i, %j] : memref<?x?xi32>
    %d = arith.subi %v, %sum : i32
    linalg.yield %d : i32
  }
  memref.dealloc %copy : memref<?x?xi32>
  return
}

// An ordered reduction over a transposed square also uses a loaded scalar.
// RUN: %{run} --entry=horner --arg=mxn --arg=3 --arg=m --sizes=0,1,17,35
func.func @horner(%digits: memref<?x?xi32>, %base: memref<i32>, %out: memref<?xi32>) {
  linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>],
      iterator_types = ["parallel", "reduction"]}
      ins(%digits : memref<?x?xi32>) outs(%out : memref<?xi32>) {
  ^bb0(%digit: i32, %acc: i32):
    %b = memref.load %base[] : memref<i32>
    %shifted = arith.muli %acc, %b : i32
    %next = arith.addi %shifted, %digit : i32
    linalg.yield %next : i32
  }
  return
}
