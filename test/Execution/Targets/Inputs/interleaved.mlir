// Pixels, complex numbers and clamped indices.

// mask-run: --arg=mxnx3 --arg=mxn --data=bits --sizes=m=0,1,3 --sizes=n=0,1,2,7,8,31,32,33,100
func.func @rgb(%x: memref<?x?x3xi8>, %y: memref<?x?xi8>) {
  linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j, 0)>,
                       affine_map<(i, j) -> (i, j, 1)>,
                       affine_map<(i, j) -> (i, j, 2)>,
                       affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%x, %x, %x : memref<?x?x3xi8>, memref<?x?x3xi8>, memref<?x?x3xi8>)
      outs(%y : memref<?x?xi8>) {
  ^bb0(%r: i8, %g: i8, %b: i8, %old: i8):
    %0 = arith.maxui %r, %g : i8
    %1 = arith.subi %0, %b : i8
    linalg.yield %1 : i8
  }
  return
}

// mask-run: --arg=mxnx4 --arg=mxn --data=bits --sizes=m=0,1,3 --sizes=n=0,1,2,7,8,31,32,33,100
func.func @rgba(%x: memref<?x?x4xi8>, %y: memref<?x?xi8>) {
  linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j, 0)>,
                       affine_map<(i, j) -> (i, j, 1)>,
                       affine_map<(i, j) -> (i, j, 2)>,
                       affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%x, %x, %x : memref<?x?x4xi8>, memref<?x?x4xi8>, memref<?x?x4xi8>)
      outs(%y : memref<?x?xi8>) {
  ^bb0(%r: i8, %g: i8, %b: i8, %old: i8):
    %0 = arith.maxui %r, %g : i8
    %1 = arith.subi %0, %b : i8
    linalg.yield %1 : i8
  }
  return
}

// The last element of the array is wanted, and nothing after it may be read.
// mask-run: --arg=mx4n --arg=mxn --data=bits --sizes=m=0,1,3 --sizes=n=0,1,2,7,8,31,32,33,100
func.func @yuyv(%x: memref<?x?xi8>, %y: memref<?x?xi8>) {
  linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, 4 * j)>,
                       affine_map<(i, j) -> (i, 4 * j + 3)>,
                       affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%x, %x : memref<?x?xi8>, memref<?x?xi8>)
      outs(%y : memref<?x?xi8>) {
  ^bb0(%luma: i8, %chroma: i8, %old: i8):
    %0 = arith.subi %luma, %chroma : i8
    linalg.yield %0 : i8
  }
  return
}

// mask-run: --arg=mxn --arg=mxnx3 --data=bits --sizes=m=0,1,3 --sizes=n=0,1,2,7,8,31,32,33,100
func.func @to_rgb(%x: memref<?x?xi8>, %y: memref<?x?x3xi8>) {
  linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>,
                       affine_map<(i, j) -> (i, j, 0)>,
                       affine_map<(i, j) -> (i, j, 1)>,
                       affine_map<(i, j) -> (i, j, 2)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%x : memref<?x?xi8>)
      outs(%y, %y, %y : memref<?x?x3xi8>, memref<?x?x3xi8>, memref<?x?x3xi8>) {
  ^bb0(%v: i8, %r: i8, %g: i8, %b: i8):
    %0 = arith.addi %v, %g : i8
    %1 = arith.addi %v, %b : i8
    linalg.yield %v, %0, %1 : i8, i8, i8
  }
  return
}

// mask-run: --arg=16x3:bits --arg=mxn:0..16 --arg=mxnx3 --sizes=m=0,1,3 --sizes=n=0,1,2,7,8,31,32,33,100
func.func @palette(%table: memref<16x3xi8>, %x: memref<?x?xi8>, %y: memref<?x?x3xi8>) {
  linalg.generic {
      indexing_maps = [affine_map<(i, j, c) -> (i, j)>,
                       affine_map<(i, j, c) -> (i, j, c)>],
      iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%x : memref<?x?xi8>)
      outs(%y : memref<?x?x3xi8>) {
  ^bb0(%v: i8, %old: i8):
    %row = arith.index_castui %v : i8 to index
    %c = linalg.index 2 : index
    %0 = memref.load %table[%row, %c] : memref<16x3xi8>
    linalg.yield %0 : i8
  }
  return
}

// The shift may leave no interior at all.
// mask-run: --arg=mxn --arg=3 --arg=s-40 --arg=mxn --data=whole --sizes=m=1,3 --sizes=n=0,1,2,3,8,33,100 --sizes=s=0,38,39,40,41,150 --max-cases=30
func.func @blur(%x: memref<?x?xf32>, %taps: memref<3xf32>, %shift: index, %y: memref<?x?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %x, %c1 : memref<?x?xf32>
  %last = arith.subi %n, %c1 : index
  linalg.generic {
      indexing_maps = [affine_map<(i, j, k) -> (k)>,
                       affine_map<(i, j, k) -> (i, j)>],
      iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%taps : memref<3xf32>)
      outs(%y : memref<?x?xf32>) {
  ^bb0(%tap: f32, %sum: f32):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %k = linalg.index 2 : index
    %0 = affine.apply affine_map<(j, k)[s] -> (j - k + s)>(%j, %k)[%shift]
    %below = arith.cmpi slt, %0, %c0 : index
    %1 = arith.select %below, %c0, %0 : index
    %2 = arith.minsi %1, %last : index
    %v = memref.load %x[%i, %2] : memref<?x?xf32>
    %p = arith.mulf %v, %tap : f32
    %next = arith.addf %sum, %p : f32
    linalg.yield %next : f32
  }
  return
}

// mask-run: --arg=m+1 --arg=n --sizes=0,1,2,9,40,100
func.func @every_other(%x: memref<?xf32>, %y: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %m = memref.dim %x, %c0 : memref<?xf32>
  linalg.generic {
      indexing_maps = [affine_map<(i) -> (i)>],
      iterator_types = ["parallel"]}
      outs(%y : memref<?xf32>) {
  ^bb0(%old: f32):
    %i = linalg.index 0 : index
    %0 = affine.max affine_map<(i) -> (2 * i - 3, 0)>(%i)
    %1 = affine.min affine_map<(i)[m] -> (i, m - 1)>(%0)[%m]
    %v = memref.load %x[%1] : memref<?xf32>
    linalg.yield %v : f32
  }
  return
}

// mask-run: --arg=mxnx3 --arg=mxnx3 --data=bits --sizes=m=0,1,3 --sizes=n=0,1,2,7,8,31,32,33,100
func.func @to_bgr(%x: memref<?x?x3xi8>, %y: memref<?x?x3xi8>) {
  linalg.generic {
      indexing_maps = [affine_map<(i, j, c) -> (i, j, 2 - c)>,
                       affine_map<(i, j, c) -> (i, j, c)>],
      iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%x : memref<?x?x3xi8>)
      outs(%y : memref<?x?x3xi8>) {
  ^bb0(%v: i8, %old: i8):
    linalg.yield %v : i8
  }
  return
}

// The last pixel has no alpha to read.
// mask-run: --arg=mxnx3 --arg=mxnx3 --data=bits --sizes=m=0,1,3 --sizes=n=0,1,2,7,8,31,32,33,100
func.func @drop_alpha(%x: memref<?x?x3xi8, strided<[?, 4, 1], offset: ?>>, %y: memref<?x?x3xi8>) {
  linalg.copy ins(%x : memref<?x?x3xi8, strided<[?, 4, 1], offset: ?>>) outs(%y : memref<?x?x3xi8>)
  return
}

// mask-run: --arg=9x3 --arg=n:0..8 --arg=nx3 --sizes=n=0,1,7,8,9,37
func.func @blend_neighbours(%table: memref<?x3xf32>, %places: memref<?xf32>, %out: memref<?x3xf32>) {
  %c1 = arith.constant 1 : index
  linalg.generic {
      indexing_maps = [affine_map<(i, c) -> (i)>, affine_map<(i, c) -> (i, c)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%places : memref<?xf32>) outs(%out : memref<?x3xf32>) {
  ^bb0(%place: f32, %old: f32):
    %floor = math.floor %place : f32
    %part = arith.subf %place, %floor : f32
    %whole = arith.fptosi %floor : f32 to i32
    %here = arith.index_cast %whole : i32 to index
    %next = arith.addi %here, %c1 : index
    %c = linalg.index 1 : index
    %left = memref.load %table[%here, %c] : memref<?x3xf32>
    %right = memref.load %table[%next, %c] : memref<?x3xf32>
    %gap = arith.subf %right, %left : f32
    %blend = math.fma %gap, %part, %left : f32
    linalg.yield %blend : f32
  }
  return
}

// The second channel is always zero, which makes its shuffle an extension.
// mask-run: --arg=nx2 --arg=nx2 --data=bits --sizes=0,1,31,32,70
func.func @nibble_differences(%x: memref<?x2xi4>, %y: memref<?x2xi4>) {
  linalg.generic {
      indexing_maps = [affine_map<(i, c) -> (i, c)>, affine_map<(i, c) -> (i, 1)>,
                       affine_map<(i, c) -> (i, c)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%x, %x : memref<?x2xi4>, memref<?x2xi4>) outs(%y : memref<?x2xi4>) {
  ^bb0(%own: i4, %second: i4, %old: i4):
    %0 = arith.subi %own, %second : i4
    linalg.yield %0 : i4
  }
  return
}
