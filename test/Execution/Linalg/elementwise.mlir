// Elementwise kernels, in mixed widths and with the usual math functions.
// RUN: mask-opt %s --mask-lower-to-vector --remarks-filter-missed=mask \
// RUN:   --verify-diagnostics -o /dev/null
// DEFINE: %{run} = mask-run %s --compare --max-cases=24

#i = affine_map<(i) -> (i)>
#ij = affine_map<(i, j) -> (i, j)>
#row = affine_map<(i, j) -> (i)>
#column = affine_map<(i, j) -> (j)>
#unary = {indexing_maps = [#i, #i], iterator_types = ["parallel"]}
#binary = {indexing_maps = [#i, #i, #i], iterator_types = ["parallel"]}
!v = tensor<?xf32>
!m = tensor<?x?xf32>

// RUN: %{run} --entry=swish,gelu_tanh,softplus --arg=n --max-allocations=1
func.func @swish(%x: !v) -> !v {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1.0 : f32
  %n = tensor.dim %x, %c0 : !v
  %ones = tensor.splat %one[%n] : !v
  %0 = arith.negf %x : !v
  %1 = math.exp %0 : !v
  %2 = arith.addf %1, %ones : !v
  %3 = arith.divf %x, %2 : !v
  return %3 : !v
}

func.func @gelu_tanh(%x: !v) -> !v {
  %c0 = arith.constant 0 : index
  %half = arith.constant 0.5 : f32
  %one = arith.constant 1.0 : f32
  %a = arith.constant 0.797884583 : f32
  %b = arith.constant 0.044715 : f32
  %c3 = arith.constant 3 : i64
  %n = tensor.dim %x, %c0 : !v
  %e = tensor.empty(%n) : !v
  %cube = linalg.generic #unary ins(%x : !v) outs(%e : !v) {
  ^bb0(%v: f32, %_: f32):
    %0 = math.fpowi %v, %c3 : f32, i64
    linalg.yield %0 : f32
  } -> !v
  %inner = linalg.generic #binary ins(%x, %cube : !v, !v) outs(%e : !v) {
  ^bb0(%v: f32, %c: f32, %_: f32):
    %0 = math.fma %c, %b, %v : f32
    %1 = arith.mulf %0, %a : f32
    linalg.yield %1 : f32
  } -> !v
  %tanh = linalg.tanh ins(%inner : !v) outs(%e : !v) -> !v
  %y = linalg.generic #binary ins(%x, %tanh : !v, !v) outs(%e : !v) {
  ^bb0(%v: f32, %t: f32, %_: f32):
    %0 = arith.addf %t, %one : f32
    %1 = arith.mulf %v, %half : f32
    %2 = arith.mulf %0, %1 : f32
    linalg.yield %2 : f32
  } -> !v
  return %y : !v
}

func.func @softplus(%x: !v) -> !v {
  %c0 = arith.constant 0 : index
  %limit = arith.constant 0.5 : f32
  %n = tensor.dim %x, %c0 : !v
  %e = tensor.empty(%n) : !v
  %y = linalg.map ins(%x : !v) outs(%e : !v) (%v: f32, %_: f32) {
    %large = arith.cmpf ogt, %v, %limit : f32
    %r = scf.if %large -> f32 {
      scf.yield %v : f32
    } else {
      %0 = math.exp %v : f32
      %1 = math.log1p %0 : f32
      scf.yield %1 : f32
    }
    linalg.yield %r : f32
  }
  return %y : !v
}

// RUN: %{run} --entry=erf_bf16,gaussian_f64,sigmoid_f16 --arg=n:positive
func.func @erf_bf16(%x: tensor<?xbf16>) -> tensor<?xbf16> {
  %0 = arith.extf %x : tensor<?xbf16> to !v
  %1 = math.erf %0 : !v
  %2 = arith.mulf %0, %1 : !v
  %3 = arith.truncf %2 : !v to tensor<?xbf16>
  return %3 : tensor<?xbf16>
}

func.func @gaussian_f64(%x: tensor<?xf64>) -> tensor<?xf64> {
  %0 = math.log %x : tensor<?xf64>
  %1 = math.absf %0 : tensor<?xf64>
  %2 = math.sqrt %1 : tensor<?xf64>
  %3 = math.cos %x : tensor<?xf64>
  %4 = arith.mulf %2, %3 : tensor<?xf64>
  return %4 : tensor<?xf64>
}

func.func @sigmoid_f16(%x: tensor<?xf16>) -> tensor<?xf16> {
  %0 = math.exp %x : tensor<?xf16>
  %1 = arith.addf %0, %x : tensor<?xf16>
  %2 = arith.divf %0, %1 : tensor<?xf16>
  return %2 : tensor<?xf16>
}

// RUN: %{run} --entry=quantize_per_row --arg=mxn --arg=m:positive --arg=mxn \
// RUN:   --max-allocations=0
func.func @quantize_per_row(%x: !m, %scale: !v, %out: tensor<?x?xi8>)
    -> tensor<?x?xi8> {
  %gain = arith.constant 200.0 : f32
  %low = arith.constant -128.0 : f32
  %high = arith.constant 127.0 : f32
  %y = linalg.generic {indexing_maps = [#ij, #row, #ij],
                       iterator_types = ["parallel", "parallel"]}
      ins(%x, %scale : !m, !v) outs(%out : tensor<?x?xi8>) {
  ^bb0(%v: f32, %s: f32, %_: i8):
    %0 = arith.divf %v, %s : f32
    %1 = arith.mulf %0, %gain : f32
    %2 = math.roundeven %1 : f32
    %3 = arith.maximumf %2, %low : f32
    %4 = arith.minimumf %3, %high : f32
    %5 = arith.fptosi %4 : f32 to i8
    linalg.yield %5 : i8
  } -> tensor<?x?xi8>
  return %y : tensor<?x?xi8>
}

// RUN: %{run} --entry=masked_fill --arg=mxn --arg=n --max-allocations=1
func.func @masked_fill(%x: !m, %keep: tensor<?xi1>) -> !m {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %hidden = arith.constant 0xFF800000 : f32
  %m = tensor.dim %x, %c0 : !m
  %n = tensor.dim %x, %c1 : !m
  %e = tensor.empty(%m, %n) : !m
  %flags = tensor.empty(%m, %n) : tensor<?x?xi1>
  %all = linalg.broadcast ins(%keep : tensor<?xi1>) outs(%flags : tensor<?x?xi1>)
      dimensions = [0]
  %fill = linalg.fill ins(%hidden : f32) outs(%e : !m) -> !m
  %y = linalg.select ins(%all, %x, %fill : tensor<?x?xi1>, !m, !m) outs(%e : !m) -> !m
  return %y : !m
}

// RUN: %{run} --entry=divide_and_widen --arg=n --arg=n:positive
func.func @divide_and_widen(%x: tensor<?xi64>, %y: tensor<?xi16>)
    -> (tensor<?xi64>, tensor<?xi1>) {
  %wide = arith.extsi %y : tensor<?xi16> to tensor<?xi64>
  %q = arith.floordivsi %x, %wide : tensor<?xi64>
  %r = arith.remsi %x, %wide : tensor<?xi64>
  %less = arith.cmpi slt, %q, %r : tensor<?xi64>
  return %q, %less : tensor<?xi64>, tensor<?xi1>
}

// RUN: %{run} --entry=hard_swish_static --max-allocations=1
!s = tensor<1x3x7x1xf32>
func.func @hard_swish_static(%x: !s) -> !s {
  %zero = arith.constant dense<0.0> : !s
  %half = arith.constant dense<0.5> : !s
  %one = arith.constant dense<1.0> : !s
  %0 = arith.addf %x, %half : !s
  %1 = arith.maximumf %0, %zero : !s
  %2 = arith.minimumf %1, %one : !s
  %3 = arith.mulf %x, %2 : !s
  return %3 : !s
}

// RUN: %{run} --entry=momentum_strided --arg=mxn --arg=mxn --arg=n --arg=0.9
!rows = memref<?x?xf32, strided<[?, 1], offset: ?>>
!spaced = memref<?xf32, strided<[2]>>
func.func @momentum_strided(%weights: !rows, %speed: memref<?x?xf32>,
                            %gradient: !spaced, %decay: f32) {
  linalg.generic {indexing_maps = [#column, #ij, #ij],
                  iterator_types = ["parallel", "parallel"]}
      ins(%gradient : !spaced) outs(%weights, %speed : !rows, memref<?x?xf32>) {
  ^bb0(%g: f32, %w: f32, %s: f32):
    %0 = arith.mulf %s, %decay : f32
    %1 = arith.addf %0, %g : f32
    %2 = arith.subf %w, %1 : f32
    linalg.yield %2, %1 : f32, f32
  }
  return
}
