// Kernels that all run in scalable vectors.

// mask-run: --arg=n --arg=n --arg=n --sizes=0,1,3,4,5,16,17,33,65,131,300
func.func @add(%a: memref<?xf32>, %b: memref<?xf32>, %c: memref<?xf32>) {
  linalg.add ins(%a, %b : memref<?xf32>, memref<?xf32>) outs(%c : memref<?xf32>)
  return
}

// mask-run: --arg=mxn --arg=mxn --sizes=m=0,1,4,5,9 --sizes=n=0,1,4,7,17,65,131
func.func @softmax(%a: memref<?x?xf32>, %b: memref<?x?xf32>) {
  linalg.softmax dimension(1) ins(%a : memref<?x?xf32>) outs(%b : memref<?x?xf32>)
  return
}

// mask-run: --arg=mxk --arg=kxn --arg=mxn --data=whole --sizes=m=0,1,7,8,19 --sizes=k=0,1,5,37 --sizes=n=0,1,8,9,67
func.func @matmul(%a: memref<?x?xf32>, %b: memref<?x?xf32>, %c: memref<?x?xf32>) {
  linalg.matmul ins(%a, %b : memref<?x?xf32>, memref<?x?xf32>) outs(%c : memref<?x?xf32>)
  return
}

// The depth runs along the lanes.
// mask-run: --arg=mxk --arg=nxk --arg=n --arg=mxn --data=whole --sizes=m=0,1,7,8,19 --sizes=k=0,1,5,37 --sizes=n=0,1,8,9,67
func.func @layer(%a: memref<?x?xf32>, %b: memref<?x?xf32>, %bias: memref<?xf32>, %c: memref<?x?xf32>) {
  linalg.generic {
      indexing_maps = [affine_map<(i, j, k) -> (i, k)>,
                       affine_map<(i, j, k) -> (j, k)>,
                       affine_map<(i, j, k) -> (i, j)>],
      iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%a, %b : memref<?x?xf32>, memref<?x?xf32>)
      outs(%c : memref<?x?xf32>) {
  ^bb0(%x: f32, %w: f32, %sum: f32):
    %p = arith.mulf %x, %w : f32
    %next = arith.addf %sum, %p : f32
    linalg.yield %next : f32
  }
  linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (j)>,
                       affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%bias : memref<?xf32>)
      outs(%c : memref<?x?xf32>) {
  ^bb0(%x: f32, %sum: f32):
    %next = arith.addf %sum, %x : f32
    linalg.yield %next : f32
  }
  return
}

// mask-run: --arg=n:whole --arg=n:bits --arg=:whole --arg= --arg= --sizes=0,1,3,4,5,16,17,33,65,131,300 --rtol=0 --atol=0
func.func @reductions(%a: memref<?xf32>,
    %b: memref<?xi32>,
    %sum: memref<f32>,
    %most: memref<f32>,
    %product: memref<i32>) {
  linalg.generic {
      indexing_maps = [affine_map<(i) -> (i)>,
                       affine_map<(i) -> (i)>,
                       affine_map<(i) -> ()>,
                       affine_map<(i) -> ()>,
                       affine_map<(i) -> ()>],
      iterator_types = ["reduction"]}
      ins(%a, %b : memref<?xf32>, memref<?xi32>)
      outs(%sum, %most, %product : memref<f32>, memref<f32>, memref<i32>) {
  ^bb0(%x: f32, %y: i32, %s: f32, %m: f32, %p: i32):
    %one = arith.constant 1 : i32
    %odd = arith.ori %y, %one : i32
    %0 = arith.addf %s, %x : f32
    %1 = arith.maximumf %m, %x : f32
    %2 = arith.muli %p, %odd : i32
    linalg.yield %0, %1, %2 : f32, f32, i32
  }
  return
}

// mask-run: --arg=mxn --arg=n --sizes=m=0,1,4,5,9 --sizes=n=0,1,4,7,17,65,131 --rtol=0 --atol=0
func.func @column_sums(%a: memref<?x?xf32>, %b: memref<?xf32>) {
  linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>,
                       affine_map<(i, j) -> (j)>],
      iterator_types = ["reduction", "parallel"], mask.ordered}
      ins(%a : memref<?x?xf32>)
      outs(%b : memref<?xf32>) {
  ^bb0(%x: f32, %s: f32):
    %next = arith.addf %s, %x : f32
    linalg.yield %next : f32
  }
  return
}

// mask-run: --arg=8 --arg=n:-4..8 --arg=n --sizes=0,1,3,4,5,16,17,33,65,131,300
func.func @guarded_look_up(%table: memref<?xf32>, %at: memref<?xi32>, %out: memref<?xf32>) {
  linalg.generic {
      indexing_maps = [affine_map<(i) -> (i)>,
                       affine_map<(i) -> (i)>],
      iterator_types = ["parallel"]}
      ins(%at : memref<?xi32>)
      outs(%out : memref<?xf32>) {
  ^bb0(%number: i32, %old: f32):
    %c0 = arith.constant 0 : i32
    %found = arith.cmpi sge, %number, %c0 : i32
    %r = scf.if %found -> f32 {
      %i = arith.index_cast %number : i32 to index
      %entry = memref.load %table[%i] : memref<?xf32>
      scf.yield %entry : f32
    } else {
      scf.yield %old : f32
    }
    linalg.yield %r : f32
  }
  return
}

// mask-run: --arg=n:positive --arg=n --sizes=0,1,3,4,5,16,17,33,65,131,300
func.func @strided_quotients(%a: memref<?xi8, strided<[3], offset: ?>>,
    %b: memref<?xi64, strided<[-2], offset: ?>>) {
  linalg.generic {
      indexing_maps = [affine_map<(i) -> (i)>,
                       affine_map<(i) -> (i)>],
      iterator_types = ["parallel"]}
      ins(%a : memref<?xi8, strided<[3], offset: ?>>)
      outs(%b : memref<?xi64, strided<[-2], offset: ?>>) {
  ^bb0(%x: i8, %old: i64):
    %i = linalg.index 0 : index
    %place = arith.index_cast %i : index to i64
    %wide = arith.extsi %x : i8 to i64
    %q = arith.divsi %place, %wide : i64
    linalg.yield %q : i64
  }
  return
}

// A huge angle and a remainder go to the C library, lane by lane.
// mask-run: --arg=n --arg=n --sizes=0,1,3,4,5,16,17,33,65,131,300
// mask-run: --arg=n:1e6..1e9 --arg=n --sizes=19
func.func @math(%a: memref<?xf32>, %b: memref<?xf32>) {
  linalg.generic {
      indexing_maps = [affine_map<(i) -> (i)>,
                       affine_map<(i) -> (i)>],
      iterator_types = ["parallel"]}
      ins(%a : memref<?xf32>)
      outs(%b : memref<?xf32>) {
  ^bb0(%x: f32, %y: f32):
    %0 = math.sin %x : f32
    %1 = math.tanh %0 : f32
    %2 = math.erf %y : f32
    %3 = arith.remf %x, %y : f32
    %4 = arith.addf %1, %2 : f32
    %5 = arith.addf %4, %3 : f32
    linalg.yield %5 : f32
  }
  return
}

// mask-run: --arg=n:bits --arg=n:bits --arg=n --sizes=0,1,3,4,5,16,17,33,65,131,300 --rtol=0 --atol=0
func.func @narrow_types(%a: memref<?xf8E4M3FN>, %b: memref<?xi4>, %c: memref<?xf32>) {
  linalg.generic {
      indexing_maps = [affine_map<(i) -> (i)>,
                       affine_map<(i) -> (i)>,
                       affine_map<(i) -> (i)>],
      iterator_types = ["parallel"]}
      ins(%a, %b : memref<?xf8E4M3FN>, memref<?xi4>)
      outs(%c : memref<?xf32>) {
  ^bb0(%x: f8E4M3FN, %y: i4, %old: f32):
    %0 = arith.sitofp %y : i4 to f8E4M3FN
    %1 = arith.mulf %x, %0 : f8E4M3FN
    %2 = arith.extf %1 : f8E4M3FN to f32
    linalg.yield %2 : f32
  }
  return
}

// A tile program is merged first.
// mask-run: --arg=n --arg=n --sizes=0,1,3,4,5,16,17,33,65,131,300
func.func @own_loop(%a: memref<?xf32>, %b: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c16 = arith.constant 16 : index
  %n = memref.dim %a, %c0 : memref<?xf32>
  scf.for %i = %c0 to %n step %c16 {
    %t = mask.load %a[%i] : memref<?xf32> -> !mask.tile<16xf32>
    %u = mask.map { math.absf } %t : !mask.tile<16xf32>
    mask.store %u, %b[%i] : !mask.tile<16xf32>, memref<?xf32>
  }
  return
}

// mask-run: --arg=n:positive --arg=n --sizes=n=0,1,5,37
func.func @double_powers(%a: memref<?xf64>, %b: memref<?xf64>) {
  linalg.map ins(%a : memref<?xf64>) outs(%b : memref<?xf64>) (%x: f64, %y: f64) {
    %0 = math.powf %x, %y : f64
    linalg.yield %0 : f64
  }
  return
}

// On RISC-V a register of these is a `vector<[1]xf64>`, which upstream takes for one element.
// mask-run: --arg=mxn:whole --arg=m:whole --sizes=m=1,5 --sizes=n=0,1,2,3,37
func.func @double_sums(%a: memref<?x?xf64>, %b: memref<?xf64>) {
  linalg.reduce { arith.addf } ins(%a : memref<?x?xf64>) outs(%b : memref<?xf64>) dimensions = [1]
  return
}

// mask-run: --data=whole
func.func @clamped_layer(%a: memref<100x33xf32> {mask.distinct},
    %b: memref<33x16xf32>,
    %bias: memref<16xf32>,
    %c: memref<100x16xf32> {mask.distinct}) {
  linalg.matmul ins(%a, %b : memref<100x33xf32>, memref<33x16xf32>) outs(%c : memref<100x16xf32>)
  linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (j)>,
                       affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%bias : memref<16xf32>)
      outs(%c : memref<100x16xf32>) {
  ^bb0(%x: f32, %sum: f32):
    %low = arith.constant -4.0 : f32
    %high = arith.constant 4.0 : f32
    %0 = arith.addf %sum, %x : f32
    %1 = arith.maximumf %0, %low : f32
    %2 = arith.minimumf %1, %high : f32
    linalg.yield %2 : f32
  }
  return
}
