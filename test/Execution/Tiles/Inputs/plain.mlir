// What the tile programs of docs/examples compute, without tiles.

!vector = memref<?xf32>
!rows = memref<?x?xf32>
!matrix = tensor<?x?xf32>
#both = affine_map<(i, j) -> (i, j)>
#row = affine_map<(i, j) -> (i)>

func.func @add(%x: !vector, %y: !vector, %out: !vector) {
  linalg.map { arith.addf } ins(%x, %y : !vector, !vector) outs(%out : !vector)
  return
}

func.func @ping_pong(%x: !vector, %out: !vector) {
  linalg.map { arith.addf } ins(%x, %x : !vector, !vector) outs(%out : !vector)
  return
}

func.func @bias_relu(%x: !rows, %bias: !vector, %out: !rows) {
  linalg.broadcast ins(%bias : !vector) outs(%out : !rows) dimensions = [0]
  linalg.map ins(%x : !rows) outs(%out : !rows) (%element: f32, %offset: f32) {
    %floor = arith.constant 0.0 : f32
    %moved = arith.addf %element, %offset : f32
    %positive = arith.maximumf %moved, %floor : f32
    linalg.yield %positive : f32
  }
  return
}

func.func @column_max_buffer(%x: !rows, %columns: !vector, %all: memref<f32>) {
  linalg.reduce { arith.maximumf } ins(%x : !rows) outs(%columns : !vector) dimensions = [0]
  linalg.reduce { arith.maximumf } ins(%columns : !vector) outs(%all : memref<f32>) dimensions = [0]
  return
}

func.func @softmax(%x: !matrix, %out: !matrix) -> !matrix {
  %result = linalg.softmax dimension(1) ins(%x : !matrix) outs(%out : !matrix) -> !matrix
  return %result : !matrix
}

func.func @matmul(%a: !matrix, %b: !matrix, %c: !matrix) -> !matrix {
  %result = linalg.matmul ins(%a, %b : !matrix, !matrix) outs(%c : !matrix) -> !matrix
  return %result : !matrix
}

func.func @attention(%q: !matrix, %k: !matrix, %values: !matrix, %out: !matrix) -> !matrix {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f32
  %eight = arith.constant 8.0 : f32
  %queries = tensor.dim %q, %c0 : !matrix
  %keys = tensor.dim %k, %c0 : !matrix
  %zeros = tensor.splat %zero[%queries, %keys] : !matrix
  %eights = tensor.splat %eight[%queries, %keys] : !matrix
  %dots = linalg.contract indexing_maps = [affine_map<(i, j, k) -> (i, k)>,
                                           affine_map<(i, j, k) -> (j, k)>,
                                           affine_map<(i, j, k) -> (i, j)>]
      ins(%q, %k : !matrix, !matrix) outs(%zeros : !matrix) -> !matrix
  %scores = linalg.div ins(%dots, %eights : !matrix, !matrix) outs(%eights : !matrix) -> !matrix
  %weights = linalg.softmax dimension(1) ins(%scores : !matrix) outs(%dots : !matrix) -> !matrix
  %result = linalg.matmul ins(%weights, %values : !matrix, !matrix) outs(%out : !matrix) -> !matrix
  return %result : !matrix
}

func.func @causal_sum(%x: !rows, %out: !vector) {
  linalg.generic {indexing_maps = [#both, #row], iterator_types = ["parallel", "reduction"]}
      ins(%x : !rows) outs(%out : !vector) {
  ^bb0(%element: f32, %sum: f32):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %counts = arith.cmpi sle, %j, %i : index
    %more = arith.addf %sum, %element : f32
    %next = arith.select %counts, %more, %sum : f32
    linalg.yield %next : f32
  }
  return
}

func.func @ragged_sum(%x: !rows, %lengths: memref<?xi32>, %out: !vector) {
  linalg.generic {indexing_maps = [#both, #row, #row], iterator_types = ["parallel", "reduction"]}
      ins(%x, %lengths : !rows, memref<?xi32>) outs(%out : !vector) {
  ^bb0(%element: f32, %length: i32, %sum: f32):
    %j = linalg.index 1 : index
    %end = arith.index_cast %length : i32 to index
    %counts = arith.cmpi slt, %j, %end : index
    %more = arith.addf %sum, %element : f32
    %next = arith.select %counts, %more, %sum : f32
    linalg.yield %next : f32
  }
  return
}
