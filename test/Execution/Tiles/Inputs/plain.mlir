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

func.func @histogram(%x: memref<?xi8>, %bins: memref<256xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = arith.constant 1 : i32
  %n = memref.dim %x, %c0 : memref<?xi8>
  scf.for %i = %c0 to %n step %c1 {
    %byte = memref.load %x[%i] : memref<?xi8>
    %bin = arith.index_castui %byte : i8 to index
    %old = memref.load %bins[%bin] : memref<256xi32>
    %new = arith.addi %old, %one : i32
    memref.store %new, %bins[%bin] : memref<256xi32>
  }
  return
}

func.func @split_k(%a: !rows, %b: !rows, %c: !rows) {
  linalg.matmul ins(%a, %b : !rows, !rows) outs(%c : !rows)
  return
}

func.func @evens(%x: !vector, %out: !vector) {
  linalg.map outs(%out : !vector) (%old: f32) {
    %i = linalg.index 0 : index
    %twice = arith.addi %i, %i : index
    %v = memref.load %x[%twice] : !vector
    linalg.yield %v : f32
  }
  return
}

func.func @buffer_to_buffer(%x: !rows, %y: !rows, %sums: !vector) {
  linalg.generic {indexing_maps = [#both, #both, #row], iterator_types = ["parallel", "reduction"]}
      ins(%x, %y : !rows, !rows) outs(%sums : !vector) {
  ^bb0(%a: f32, %b: f32, %sum: f32):
    %both = arith.addf %a, %b : f32
    %square = arith.mulf %both, %both : f32
    %next = arith.addf %sum, %square : f32
    linalg.yield %next : f32
  }
  return
}

#column = affine_map<(i, j) -> (j)>

func.func @layer_norm_backward(%dy: !rows, %x: !rows, %w: !vector, %mean: !vector,
                               %rstd: !vector, %dx: !rows, %dw: !vector, %db: !vector) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %m = memref.dim %x, %c0 : !rows
  %n = memref.dim %x, %c1 : !rows
  %n_i32 = arith.index_cast %n : index to i32
  %count = arith.sitofp %n_i32 : i32 to f32
  scf.for %i = %c0 to %m step %c1 {
    %mu = memref.load %mean[%i] : !vector
    %r = memref.load %rstd[%i] : !vector
    %sums:2 = scf.for %j = %c0 to %n step %c1 iter_args(%a = %zero, %b = %zero) -> (f32, f32) {
      %v = memref.load %x[%i, %j] : !rows
      %d = memref.load %dy[%i, %j] : !rows
      %weight = memref.load %w[%j] : !vector
      %centered = arith.subf %v, %mu : f32
      %normal = arith.mulf %centered, %r : f32
      %term = arith.mulf %d, %normal : f32
      %old_dw = memref.load %dw[%j] : !vector
      %new_dw = arith.addf %old_dw, %term : f32
      memref.store %new_dw, %dw[%j] : !vector
      %old_db = memref.load %db[%j] : !vector
      %new_db = arith.addf %old_db, %d : f32
      memref.store %new_db, %db[%j] : !vector
      %g = arith.mulf %d, %weight : f32
      %g_normal = arith.mulf %g, %normal : f32
      %next_a = arith.addf %a, %g : f32
      %next_b = arith.addf %b, %g_normal : f32
      scf.yield %next_a, %next_b : f32, f32
    }
    scf.for %j = %c0 to %n step %c1 {
      %v = memref.load %x[%i, %j] : !rows
      %d = memref.load %dy[%i, %j] : !rows
      %weight = memref.load %w[%j] : !vector
      %centered = arith.subf %v, %mu : f32
      %normal = arith.mulf %centered, %r : f32
      %tilt = arith.mulf %normal, %sums#1 : f32
      %total = arith.addf %tilt, %sums#0 : f32
      %shared = arith.divf %total, %count : f32
      %g = arith.mulf %d, %weight : f32
      %own = arith.subf %g, %shared : f32
      %scaled = arith.mulf %own, %r : f32
      memref.store %scaled, %dx[%i, %j] : !rows
    }
  }
  return
}

!part = memref<?x?xf32, strided<[?, 1], offset: ?>>

func.func @packed_attention(%q: !rows, %k: !rows, %v: !rows, %starts: memref<?xindex>,
                            %out: !rows) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %head = memref.dim %q, %c1 : !rows
  %fences = memref.dim %starts, %c0 : memref<?xindex>
  scf.for %s = %c1 to %fences step %c1 {
    %before = arith.subi %s, %c1 : index
    %begin = memref.load %starts[%before] : memref<?xindex>
    %end = memref.load %starts[%s] : memref<?xindex>
    %n = arith.subi %end, %begin : index
    %qs = memref.subview %q[%begin, 0] [%n, %head] [1, 1] : !rows to !part
    %ks = memref.subview %k[%begin, 0] [%n, %head] [1, 1] : !rows to !part
    %vs = memref.subview %v[%begin, 0] [%n, %head] [1, 1] : !rows to !part
    %os = memref.subview %out[%begin, 0] [%n, %head] [1, 1] : !rows to !part
    %dots = memref.alloc(%n, %n) : !rows
    %weights = memref.alloc(%n, %n) : !rows
    linalg.fill ins(%zero : f32) outs(%dots : !rows)
    linalg.contract indexing_maps = [affine_map<(i, j, k) -> (i, k)>,
                                     affine_map<(i, j, k) -> (j, k)>,
                                     affine_map<(i, j, k) -> (i, j)>]
        ins(%qs, %ks : !part, !part) outs(%dots : !rows)
    linalg.softmax dimension(1) ins(%dots : !rows) outs(%weights : !rows)
    linalg.fill ins(%zero : f32) outs(%os : !part)
    linalg.matmul ins(%weights, %vs : !rows, !part) outs(%os : !part)
    memref.dealloc %dots : !rows
    memref.dealloc %weights : !rows
  }
  return
}
