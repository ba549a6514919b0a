// Matrix products, convolutions and pooling.
// RUN: mask-opt %s --mask-lower-to-vector --remarks-filter-missed=mask \
// RUN:   --verify-diagnostics -o /dev/null
// DEFINE: %{run} = mask-run %s --compare --max-cases=24

!v = tensor<?xf32>
!m = tensor<?x?xf32>
!t = tensor<?x?x?xf32>
!image = tensor<1x?x?x?xf32>

// The transpose folds into the product, and the rest runs in its result.
// RUN: mask-opt %s --mask-normalize-linalg --mask-fuse-elementwise \
// RUN:   --mask-assign-destinations --mask-bufferize | FileCheck %s
// CHECK-LABEL: func @linear_relu
//       CHECK:   %[[RESULT:.+]] = memref.alloc
//   CHECK-NOT:   memref.alloc
//       CHECK:   return %[[RESULT]]
// RUN: %{run} --entry=linear_relu --max-allocations=1 --arg=mxk --arg=nxk --arg=n
func.func @linear_relu(%x: !m, %weights: !m, %bias: !v) -> !m {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %m = tensor.dim %x, %c0 : !m
  %k = tensor.dim %x, %c1 : !m
  %n = tensor.dim %weights, %c0 : !m
  %e_w = tensor.empty(%k, %n) : !m
  %w = linalg.transpose ins(%weights : !m) outs(%e_w : !m) permutation = [1, 0]
  %e = tensor.empty(%m, %n) : !m
  %zeros = linalg.fill ins(%zero : f32) outs(%e : !m) -> !m
  %product = linalg.matmul ins(%x, %w : !m, !m) outs(%zeros : !m) -> !m
  %biases = linalg.broadcast ins(%bias : !v) outs(%e : !m) dimensions = [0]
  %sum = linalg.add ins(%product, %biases : !m, !m) outs(%e : !m) -> !m
  %y = linalg.max ins(%sum, %zeros : !m, !m) outs(%e : !m) -> !m
  return %y : !m
}

// RUN: %{run} --entry=batch_matmul_bf16 --arg=bxmxk --arg=bxkxn --arg=bxmxn
!b = tensor<?x?x?xbf16>
func.func @batch_matmul_bf16(%a: !b, %b: !b, %c: !t) -> !t {
  %wide_a = arith.extf %a : !b to !t
  %wide_b = arith.extf %b : !b to !t
  %d = linalg.batch_matmul ins(%wide_a, %wide_b : !t, !t) outs(%c : !t) -> !t
  return %d : !t
}

// RUN: %{run} --entry=one_token_f64 --arg=1xk --arg=kxn --arg=1xn --max-allocations=0
func.func @one_token_f64(%x: tensor<1x?xf64>, %w: tensor<?x?xf64>,
                         %y: tensor<1x?xf64>) -> tensor<1x?xf64> {
  %d = linalg.matmul ins(%x, %w : tensor<1x?xf64>, tensor<?x?xf64>)
      outs(%y : tensor<1x?xf64>) -> tensor<1x?xf64>
  return %d : tensor<1x?xf64>
}

// RUN: %{run} --entry=unsigned_transposed --arg=kxm --arg=kxn --arg=mxn
func.func @unsigned_transposed(%a: tensor<?x?xi8>, %b: tensor<?x?xi16>,
                               %c: tensor<?x?xi32>) -> tensor<?x?xi32> {
  %d = linalg.contract
      indexing_maps = [affine_map<(i, j, k) -> (k, i)>, affine_map<(i, j, k) -> (k, j)>,
                       affine_map<(i, j, k) -> (i, j)>]
      {cast = #linalg.type_fn<cast_unsigned>}
      ins(%a, %b : tensor<?x?xi8>, tensor<?x?xi16>)
      outs(%c : tensor<?x?xi32>) -> tensor<?x?xi32>
  return %d : tensor<?x?xi32>
}

// RUN: %{run} --entry=conv_same_nchw --arg=1xcxhxw:whole --arg=fxcx3x3:whole \
// RUN:   --arg=f:whole --arg=1xfxhxw
func.func @conv_same_nchw(%x: !image, %taps: tensor<?x?x3x3xf32>, %bias: !v,
                          %out: !image) -> !image {
  %zero = arith.constant 0.0 : f32
  %padded = tensor.pad %x low[0, 0, 1, 1] high[0, 0, 1, 1] {
  ^bb0(%n: index, %c: index, %h: index, %w: index):
    tensor.yield %zero : f32
  } : !image to !image
  %init = linalg.broadcast ins(%bias : !v) outs(%out : !image) dimensions = [0, 2, 3]
  %y = linalg.conv_2d_nchw_fchw ins(%padded, %taps : !image, tensor<?x?x3x3xf32>)
      outs(%init : !image) -> !image
  return %y : !image
}

// RUN: %{run} --entry=conv_strided_nhwc --arg=1x2h+1x2w+1xc:whole \
// RUN:   --arg=3x3xcxf:whole --arg=1xhxwxf:whole
func.func @conv_strided_nhwc(%x: !image, %taps: tensor<3x3x?x?xf32>, %out: !image)
    -> !image {
  %y = linalg.conv_2d_nhwc_hwcf {strides = dense<2> : tensor<2xi64>}
      ins(%x, %taps : !image, tensor<3x3x?x?xf32>) outs(%out : !image) -> !image
  return %y : !image
}

// RUN: %{run} --entry=conv_dilated --arg=bxcxw+9:whole --arg=cx4:whole --arg=bxcxw:whole
func.func @conv_dilated(%x: !t, %taps: tensor<?x4xf32>, %out: !t) -> !t {
  %y = linalg.depthwise_conv_1d_ncw_cw {dilations = dense<3> : tensor<1xi64>}
      ins(%x, %taps : !t, tensor<?x4xf32>) outs(%out : !t) -> !t
  return %y : !t
}

// A true convolution, whose taps run backward.
// RUN: %{run} --entry=fir_filter --arg=n+6 --arg=7 --arg=n
func.func @fir_filter(%x: !v, %taps: tensor<7xf32>, %out: !v) -> !v {
  %y = linalg.generic {
      indexing_maps = [affine_map<(i, k) -> (i - k + 6)>, affine_map<(i, k) -> (k)>,
                       affine_map<(i, k) -> (i)>],
      iterator_types = ["parallel", "reduction"]}
      ins(%x, %taps : !v, tensor<7xf32>) outs(%out : !v) {
  ^bb0(%v: f32, %tap: f32, %acc: f32):
    %0 = arith.mulf %v, %tap : f32
    %1 = arith.addf %acc, %0 : f32
    linalg.yield %1 : f32
  } -> !v
  return %y : !v
}

// RUN: %{run} --entry=average_pool --arg=1x2hx2wxc --arg=1xhxwxc --max-allocations=0
func.func @average_pool(%x: !image, %out: !image) -> !image {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %zero = arith.constant 0.0 : f32
  %four = arith.constant 4.0 : f32
  %h = tensor.dim %out, %c1 : !image
  %w = tensor.dim %out, %c2 : !image
  %c = tensor.dim %out, %c3 : !image
  %window = tensor.empty() : tensor<2x2xf32>
  %e = tensor.empty(%h, %w, %c) : !image
  %zeros = linalg.fill ins(%zero : f32) outs(%e : !image) -> !image
  %sums = linalg.pooling_nhwc_sum {strides = dense<2> : tensor<2xi64>}
      ins(%x, %window : !image, tensor<2x2xf32>) outs(%zeros : !image) -> !image
  %y = linalg.map ins(%sums : !image) outs(%out : !image) (%v: f32, %_: f32) {
    %0 = arith.divf %v, %four : f32
    linalg.yield %0 : f32
  }
  return %y : !image
}

// RUN: %{run} --entry=max_pool_i8 --arg=bx2wxc --arg=bxwxc
!q = tensor<?x?x?xi8>
func.func @max_pool_i8(%x: !q, %out: !q) -> !q {
  %lowest = arith.constant -128 : i8
  %padded = tensor.pad %x low[0, 1, 0] high[0, 0, 0] {
  ^bb0(%n: index, %w: index, %c: index):
    tensor.yield %lowest : i8
  } : !q to !q
  %window = tensor.empty() : tensor<3xi8>
  %y = linalg.pooling_nwc_max {strides = dense<2> : tensor<1xi64>}
      ins(%padded, %window : !q, tensor<3xi8>) outs(%out : !q) -> !q
  return %y : !q
}

// The groups fill the lanes.
// RUN: %{run} --entry=small_groups --arg=1xh+1xw+2xgx2:whole --arg=gx3x2x3x2:whole --arg=1xhxwxgx3:whole \
// RUN:   --sizes=h=0,2 --sizes=w=1,2,5 --sizes=g=0,1,8,19 --rtol=0 --atol=0
// RUN: mask-opt %s --mask-choose-layouts | FileCheck %s --check-prefix=GROUPS
// GROUPS-LABEL: func @small_groups
//       GROUPS:   linalg.generic {{.*}} tensor<1x?x?x2x?xf32>, tensor<3x2x3x2x?xf32>) outs(%arg2
func.func @small_groups(%x: tensor<1x?x?x?x2xf32>, %taps: tensor<?x3x2x3x2xf32>, %out: tensor<1x?x?x?x3xf32>)
    -> tensor<1x?x?x?x3xf32> {
  %y = linalg.conv_2d_nhwgc_gfhwc ins(%x, %taps : tensor<1x?x?x?x2xf32>, tensor<?x3x2x3x2xf32>)
      outs(%out : tensor<1x?x?x?x3xf32>) -> tensor<1x?x?x?x3xf32>
  return %y : tensor<1x?x?x?x3xf32>
}

// Rows pass the panels in blocks, of which the last is the longest.
// RUN: %{run} --entry=tall --arg=mxk:whole --arg=kxn:whole --arg=mxn:whole --options=threads=1 --options=threads=2 \
// RUN:   --sizes=m=0,720,721,1201 --sizes=k=3,520 --sizes=n=5,37 --rtol=0 --atol=0
func.func @tall(%a: !m, %b: !m, %c: !m) -> !m {
  %d = linalg.matmul ins(%a, %b : !m, !m) outs(%c : !m) -> !m
  return %d : !m
}
