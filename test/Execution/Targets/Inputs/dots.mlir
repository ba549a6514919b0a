// Contractions that take dot-product instructions. From 8 rows and columns on, both operands are packed.

// mask-run: --arg=mxk --arg=nxk --arg=mxn --data=bits --sizes=m=0,3,8,9,21 --sizes=n=0,7,8,17,41 --sizes=k=0,1,2,3,5,8,33,70 --max-cases=24
// mask-run: --arg=9x21 --arg=9x21 --arg=9x9 --data=special
func.func @signed(%a: memref<?x?xi8>, %b: memref<?x?xi8>, %c: memref<?x?xi32>) {
  linalg.generic {
      indexing_maps = [affine_map<(i, j, k) -> (i, k)>,
                       affine_map<(i, j, k) -> (j, k)>,
                       affine_map<(i, j, k) -> (i, j)>],
      iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%a, %b : memref<?x?xi8>, memref<?x?xi8>)
      outs(%c : memref<?x?xi32>) {
  ^bb0(%x: i8, %y: i8, %sum: i32):
    %wa = arith.extsi %x : i8 to i32
    %wb = arith.extsi %y : i8 to i32
    %p = arith.muli %wa, %wb : i32
    %next = arith.addi %sum, %p : i32
    linalg.yield %next : i32
  }
  return
}

// mask-run: --arg=mxk --arg=kxn --arg=mxn --data=bits --sizes=m=0,3,8,9,21 --sizes=n=0,7,8,17,41 --sizes=k=0,1,2,3,5,8,33,70 --max-cases=24
// mask-run: --arg=9x21 --arg=21x9 --arg=9x9 --data=special
func.func @unsigned(%a: memref<?x?xi8>, %b: memref<?x?xi8>, %c: memref<?x?xi32>) {
  linalg.generic {
      indexing_maps = [affine_map<(i, j, k) -> (i, k)>,
                       affine_map<(i, j, k) -> (k, j)>,
                       affine_map<(i, j, k) -> (i, j)>],
      iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%a, %b : memref<?x?xi8>, memref<?x?xi8>)
      outs(%c : memref<?x?xi32>) {
  ^bb0(%x: i8, %y: i8, %sum: i32):
    %wa = arith.extui %x : i8 to i32
    %wb = arith.extui %y : i8 to i32
    %p = arith.muli %wa, %wb : i32
    %next = arith.addi %sum, %p : i32
    linalg.yield %next : i32
  }
  return
}

// mask-run: --arg=mxk --arg=nxk --arg=mxn --data=bits --sizes=m=0,3,8,9,21 --sizes=n=0,7,8,17,41 --sizes=k=0,1,2,3,5,8,33,70 --max-cases=24
// mask-run: --arg=9x21 --arg=9x21 --arg=9x9 --data=special
func.func @mixed(%a: memref<?x?xi8>, %b: memref<?x?xi8>, %c: memref<?x?xi32>) {
  linalg.generic {
      indexing_maps = [affine_map<(i, j, k) -> (i, k)>,
                       affine_map<(i, j, k) -> (j, k)>,
                       affine_map<(i, j, k) -> (i, j)>],
      iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%a, %b : memref<?x?xi8>, memref<?x?xi8>)
      outs(%c : memref<?x?xi32>) {
  ^bb0(%x: i8, %y: i8, %sum: i32):
    %wa = arith.extsi %x : i8 to i32
    %wb = arith.extui %y : i8 to i32
    %p = arith.muli %wa, %wb : i32
    %next = arith.addi %sum, %p : i32
    linalg.yield %next : i32
  }
  return
}

// No instruction takes unsigned halves.
// mask-run: --arg=mxk --arg=kxn --arg=mxn --data=bits --sizes=m=0,3,8,9,21 --sizes=n=0,7,8,17,41 --sizes=k=0,1,2,3,5,8,33,70 --max-cases=24
// mask-run: --arg=9x21 --arg=21x9 --arg=9x9 --data=special
func.func @halves(%a: memref<?x?xi16>, %b: memref<?x?xi16>, %c: memref<?x?xi32>) {
  linalg.generic {
      indexing_maps = [affine_map<(i, j, k) -> (i, k)>,
                       affine_map<(i, j, k) -> (k, j)>,
                       affine_map<(i, j, k) -> (i, j)>],
      iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%a, %b : memref<?x?xi16>, memref<?x?xi16>)
      outs(%c : memref<?x?xi32>) {
  ^bb0(%x: i16, %y: i16, %sum: i32):
    %wa = arith.extui %x : i16 to i32
    %wb = arith.extsi %y : i16 to i32
    %p = arith.muli %wa, %wb : i32
    %next = arith.addi %sum, %p : i32
    linalg.yield %next : i32
  }
  return
}

// mask-run: --arg=mxk --arg=kxn --arg=mxn --data=bits --sizes=m=0,3,8,9,21 --sizes=n=0,7,8,17,41 --sizes=k=0,1,2,3,5,8,33,70 --max-cases=24
// mask-run: --arg=9x21 --arg=21x9 --arg=9x9 --data=special
func.func @nibbles(%a: memref<?x?xi8>, %b: memref<?x?xi4>, %c: memref<?x?xi32>) {
  linalg.generic {
      indexing_maps = [affine_map<(i, j, k) -> (i, k)>,
                       affine_map<(i, j, k) -> (k, j)>,
                       affine_map<(i, j, k) -> (i, j)>],
      iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%a, %b : memref<?x?xi8>, memref<?x?xi4>)
      outs(%c : memref<?x?xi32>) {
  ^bb0(%x: i8, %y: i4, %sum: i32):
    %wa = arith.extui %x : i8 to i32
    %wb = arith.extsi %y : i4 to i32
    %p = arith.muli %wa, %wb : i32
    %next = arith.addi %sum, %p : i32
    linalg.yield %next : i32
  }
  return
}

// A zero point may be any `i32`, and the right one is for each column.
// mask-run: --arg=mxk --arg=kxn --arg= --arg=n --arg=mxn --data=bits --sizes=m=0,3,8,9,21 --sizes=n=0,7,8,17,41 --sizes=k=0,1,2,3,5,8,33,70 --max-cases=24
func.func @zero_points(%a: memref<?x?xi8>, %b: memref<?x?xi8>, %za: i32, %zb: memref<?xi32>, %c: memref<?x?xi32>) {
  linalg.generic {
      indexing_maps = [affine_map<(i, j, k) -> (i, k)>,
                       affine_map<(i, j, k) -> (k, j)>,
                       affine_map<(i, j, k) -> (j)>,
                       affine_map<(i, j, k) -> (i, j)>],
      iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%a, %b, %zb : memref<?x?xi8>, memref<?x?xi8>, memref<?xi32>)
      outs(%c : memref<?x?xi32>) {
  ^bb0(%x: i8, %y: i8, %z: i32, %sum: i32):
    %wa = arith.extui %x : i8 to i32
    %wb = arith.extsi %y : i8 to i32
    %l = arith.subi %wa, %za : i32
    %r = arith.subi %wb, %z : i32
    %p = arith.muli %l, %r : i32
    %next = arith.addi %sum, %p : i32
    linalg.yield %next : i32
  }
  return
}

memref.global "private" constant @weights : memref<9x11xi8> = dense<[
    [-60, 125, 127, -128, -128, 127, -128, -128, -18, -15, 125],
    [-16, -117, -77, 42, -31, -128, -4, 84, -84, -45, -128],
    [112, 127, 127, -10, 52, 127, -128, 127, 83, -128, -128],
    [127, -128, -128, 103, -128, -34, 127, 2, 22, -128, 31],
    [127, 4, -128, -119, 127, 127, -128, 36, 127, -20, -92],
    [-47, -128, -17, -109, -128, 127, -75, -128, 38, 127, 39],
    [91, -79, -128, 127, 127, 9, 60, 127, -128, -108, 127],
    [-128, 127, -87, -70, -128, -128, -128, 127, -128, 127, -76],
    [65, -128, -128, -115, 102, -128, 34, 127, 112, -35, -27]]>

// mask-run: --arg=mx11 --arg= --arg=mx9 --data=bits --sizes=0,1,2,7,13
func.func @constant_weights(%a: memref<?x11xi8>, %za: i32, %c: memref<?x9xi32>) {
  %b = memref.get_global @weights : memref<9x11xi8>
  linalg.generic {
      indexing_maps = [affine_map<(i, j, k) -> (i, k)>,
                       affine_map<(i, j, k) -> (j, k)>,
                       affine_map<(i, j, k) -> (i, j)>],
      iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%a, %b : memref<?x11xi8>, memref<9x11xi8>)
      outs(%c : memref<?x9xi32>) {
  ^bb0(%x: i8, %y: i8, %sum: i32):
    %wa = arith.extsi %x : i8 to i32
    %wb = arith.extsi %y : i8 to i32
    %l = arith.subi %wa, %za : i32
    %p = arith.muli %l, %wb : i32
    %next = arith.addi %sum, %p : i32
    linalg.yield %next : i32
  }
  return
}

// The input has a row and a column to spare.
// mask-run: --arg=1x2h+1x2w+2xc --arg=2x3xcxf --arg= --arg= --arg=1xhxwxf --data=bits --sizes=h=1,3 --sizes=w=3,9 --sizes=c=0,3,9 --sizes=f=8,19
func.func @convolution(%x: memref<1x?x?x?xi8>,
    %f: memref<2x3x?x?xi8>,
    %zx: i32,
    %zf: i32,
    %y: memref<1x?x?x?xi32>) {
  linalg.conv_2d_nhwc_hwcf_q {dilations = dense<1> : tensor<2xi64>, strides = dense<2> : tensor<2xi64>}
      ins(%x, %f, %zx, %zf : memref<1x?x?x?xi8>, memref<2x3x?x?xi8>, i32, i32) outs(%y : memref<1x?x?x?xi32>)
  return
}

// Both operands change along the lanes.
// mask-run: --arg=mxbx6 --arg=nxbx6 --arg=mxnxb --data=bits --sizes=m=8,11 --sizes=n=8,9 --sizes=b=0,1,9,35
func.func @blocks(%a: memref<?x?x6xi8>, %b: memref<?x?x6xi8>, %c: memref<?x?x?xi32>) {
  linalg.generic {
      indexing_maps = [affine_map<(i, j, b, k) -> (i, b, k)>,
                       affine_map<(i, j, b, k) -> (j, b, k)>,
                       affine_map<(i, j, b, k) -> (i, j, b)>],
      iterator_types = ["parallel", "parallel", "parallel", "reduction"]}
      ins(%a, %b : memref<?x?x6xi8>, memref<?x?x6xi8>)
      outs(%c : memref<?x?x?xi32>) {
  ^bb0(%x: i8, %y: i8, %sum: i32):
    %wa = arith.extsi %x : i8 to i32
    %wb = arith.extsi %y : i8 to i32
    %p = arith.muli %wa, %wb : i32
    %next = arith.addi %sum, %p : i32
    linalg.yield %next : i32
  }
  return
}

// Subnormal factors, products and outputs must not be flushed.
// mask-run: --arg=mxk --arg=kxn --arg=mxn --data=whole --rtol=0 --atol=0 --sizes=m=0,3,8,9,21 --sizes=n=0,7,8,17,41 --sizes=k=0,1,2,3,5,8,33,70 --max-cases=24
// mask-run: --arg=9x5:1e-39..1e-38 --arg=5x9:1e30..2e30 --arg=9x9:0..0 --rtol=1e-6 --atol=0
// mask-run: --arg=9x5:1e-21..1e-20 --arg=5x9:1e-21..1e-20 --arg=9x9:0..0 --rtol=1e-3 --atol=0
// mask-run: --arg=9x1:0..0 --arg=1x9 --arg=9x9:1e-40..1e-39 --rtol=0 --atol=0
func.func @bfloats(%a: memref<?x?xbf16>, %b: memref<?x?xbf16>, %c: memref<?x?xf32>) {
  linalg.matmul ins(%a, %b : memref<?x?xbf16>, memref<?x?xbf16>) outs(%c : memref<?x?xf32>)
  return
}

// mask-run: --arg=n --arg=n --arg=n --data=bits --sizes=0,1,3,4,5,16,17,33,65,131,300
func.func @own_words(%a: memref<?xi32>, %b: memref<?xi32>, %c: memref<?xi32>) {
  linalg.generic {
      indexing_maps = [affine_map<(i) -> (i)>,
                       affine_map<(i) -> (i)>,
                       affine_map<(i) -> (i)>],
      iterator_types = ["parallel"]}
      ins(%a, %b : memref<?xi32>, memref<?xi32>)
      outs(%c : memref<?xi32>) {
  ^bb0(%x: i32, %y: i32, %sum: i32):
    %0 = mask.dot %x, %y by 4 rhs_unsigned : i32, i32 -> i32
    %1 = mask.dot %x, %y by 2 : i32, i32 -> i32
    %2 = arith.addi %sum, %0 : i32
    %3 = arith.xori %1, %2 : i32
    linalg.yield %3 : i32
  }
  return
}

// Each group of weights has a scale.
// mask-run: --arg=mxgx6 --arg=nxgx6 --arg=nxg:whole --arg=mxn:whole --rtol=0 --atol=0 --sizes=m=1,8,11 --sizes=n=8,19 --sizes=g=0,1,5
func.func @groups(%a: memref<?x?x6xi8>, %b: memref<?x?x6xi8>, %scales: memref<?x?xf32>,
                  %y: memref<?x?xf32> {mask.distinct}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %m = memref.dim %a, %c0 : memref<?x?x6xi8>
  %n = memref.dim %b, %c0 : memref<?x?x6xi8>
  %g = memref.dim %b, %c1 : memref<?x?x6xi8>
  %dots = memref.alloc(%m, %n, %g) : memref<?x?x?xi32>
  linalg.fill ins(%zero : i32) outs(%dots : memref<?x?x?xi32>)
  linalg.generic {
      indexing_maps = [affine_map<(i, j, g, k) -> (i, g, k)>,
                       affine_map<(i, j, g, k) -> (j, g, k)>,
                       affine_map<(i, j, g, k) -> (i, j, g)>],
      iterator_types = ["parallel", "parallel", "parallel", "reduction"]}
      ins(%a, %b : memref<?x?x6xi8>, memref<?x?x6xi8>)
      outs(%dots : memref<?x?x?xi32>) {
  ^bb0(%x: i8, %w: i8, %sum: i32):
    %wa = arith.extsi %x : i8 to i32
    %wb = arith.extsi %w : i8 to i32
    %p = arith.muli %wa, %wb : i32
    %next = arith.addi %sum, %p : i32
    linalg.yield %next : i32
  }
  linalg.generic {
      indexing_maps = [affine_map<(i, j, g) -> (i, j, g)>,
                       affine_map<(i, j, g) -> (j, g)>,
                       affine_map<(i, j, g) -> (i, j)>],
      iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%dots, %scales : memref<?x?x?xi32>, memref<?x?xf32>)
      outs(%y : memref<?x?xf32>) {
  ^bb0(%dot: i32, %scale: f32, %sum: f32):
    %real = arith.sitofp %dot : i32 to f32
    %p = arith.mulf %real, %scale : f32
    %next = arith.addf %sum, %p : f32
    linalg.yield %next : f32
  }
  memref.dealloc %dots : memref<?x?x?xi32>
  return
}
