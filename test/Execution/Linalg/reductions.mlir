// Reductions, and the normalizations that are built from them.
// RUN: mask-opt %s --mask-lower-to-vector --remarks-filter-missed=mask \
// RUN:   --verify-diagnostics -o /dev/null
// DEFINE: %{run} = mask-run %s --compare --max-cases=24

#ij = affine_map<(i, j) -> (i, j)>
#row = affine_map<(i, j) -> (i)>
#kept = affine_map<(i, j) -> (i, 0)>
#unary = {indexing_maps = [#ij, #ij], iterator_types = ["parallel", "parallel"]}
#by_row = {indexing_maps = [#ij, #kept, #ij], iterator_types = ["parallel", "parallel"]}
#sum_keep = {indexing_maps = [#ij, #kept], iterator_types = ["parallel", "reduction"]}
#two_results = {indexing_maps = [#ij, #row, #row], iterator_types = ["parallel", "reduction"]}
!v = tensor<?xf32>
!m = tensor<?x?xf32>
!keep = tensor<?x1xf32>
!ids = tensor<?xi64>

// A maximum with an index that nothing uses, kept dimensions, and one shared
// `tensor.empty`. The exponentials live in the result.
// RUN: %{run} --entry=softmax_spelled_out --arg=mxn --max-allocations=3
func.func @softmax_spelled_out(%x: !m) -> !m {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %first = arith.constant 0 : i64
  %zero = arith.constant 0.0 : f32
  %lowest = arith.constant 0xFF800000 : f32
  %m = tensor.dim %x, %c0 : !m
  %n = tensor.dim %x, %c1 : !m
  %e = tensor.empty(%m, %n) : !m
  %e_at = tensor.empty(%m) : !ids
  %e_max = tensor.empty(%m) : !v
  %e_sum = tensor.empty(%m) : !keep
  %at0 = linalg.fill ins(%first : i64) outs(%e_at : !ids) -> !ids
  %max0 = linalg.fill ins(%lowest : f32) outs(%e_max : !v) -> !v
  %max:2 = linalg.generic #two_results ins(%x : !m) outs(%max0, %at0 : !v, !ids) {
  ^bb0(%v: f32, %best: f32, %at: i64):
    %j = linalg.index 1 : index
    %here = arith.index_cast %j : index to i64
    %0 = arith.maximumf %v, %best : f32
    %wins = arith.cmpf ogt, %v, %best : f32
    %1 = arith.select %wins, %here, %at : i64
    linalg.yield %0, %1 : f32, i64
  } -> (!v, !ids)
  %kept = tensor.expand_shape %max#0 [[0, 1]] output_shape [%m, 1] : !v into !keep
  %shifted = linalg.generic #by_row ins(%x, %kept : !m, !keep) outs(%e : !m) {
  ^bb0(%v: f32, %top: f32, %_: f32):
    %0 = arith.subf %v, %top : f32
    linalg.yield %0 : f32
  } -> !m
  %exp = linalg.exp ins(%shifted : !m) outs(%e : !m) -> !m
  %sum0 = linalg.fill ins(%zero : f32) outs(%e_sum : !keep) -> !keep
  %sum = linalg.generic #sum_keep ins(%exp : !m) outs(%sum0 : !keep) {
  ^bb0(%v: f32, %acc: f32):
    %0 = arith.addf %v, %acc : f32
    linalg.yield %0 : f32
  } -> !keep
  %y = linalg.generic #by_row ins(%exp, %sum : !m, !keep) outs(%e : !m) {
  ^bb0(%v: f32, %s: f32, %_: f32):
    %0 = arith.divf %v, %s : f32
    linalg.yield %0 : f32
  } -> !m
  return %y : !m
}

// RUN: %{run} --entry=softmax_middle,softmax_memref --arg=bxmxn --arg=bxmxn \
// RUN:   --max-allocations=2
// RUN: %{run} --entry=softmax_memref --arg=bxmxn:special --arg=%%0
!t = tensor<?x?x?xf32>
func.func @softmax_middle(%x: !t, %out: !t) -> !t {
  %y = linalg.softmax dimension(1) ins(%x : !t) outs(%out : !t) -> !t
  return %y : !t
}

func.func @softmax_memref(%x: memref<?x?x?xf32>, %out: memref<?x?x?xf32>) {
  linalg.softmax dimension(2) ins(%x : memref<?x?x?xf32>) outs(%out : memref<?x?x?xf32>)
  return
}

// RUN: %{run} --entry=softmax_in_place --arg=n --max-allocations=0
func.func @softmax_in_place(%x: !v) -> !v {
  %y = linalg.softmax dimension(0) ins(%x : !v) outs(%x : !v) -> !v
  return %y : !v
}

// RUN: %{run} --entry=rms_norm_f16 --arg=mxn --arg=n --max-allocations=2
!h = tensor<?x?xf16>
func.func @rms_norm_f16(%x: !h, %gain: !v) -> !h {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %epsilon = arith.constant 1.0e-3 : f32
  %m = tensor.dim %x, %c0 : !h
  %n = tensor.dim %x, %c1 : !h
  %e = tensor.empty(%m, %n) : !m
  %e_row = tensor.empty(%m) : !keep
  %wide = arith.extf %x : !h to !m
  %squares = linalg.square ins(%wide : !m) outs(%e : !m) -> !m
  %sum0 = linalg.fill ins(%zero : f32) outs(%e_row : !keep) -> !keep
  %sum = linalg.generic #sum_keep ins(%squares : !m) outs(%sum0 : !keep) {
  ^bb0(%v: f32, %acc: f32):
    %0 = arith.addf %v, %acc : f32
    linalg.yield %0 : f32
  } -> !keep
  %scale = linalg.generic #unary ins(%sum : !keep) outs(%e_row : !keep) {
  ^bb0(%s: f32, %_: f32):
    %0 = arith.index_cast %n : index to i64
    %count = arith.sitofp %0 : i64 to f32
    %1 = arith.divf %s, %count : f32
    %2 = arith.addf %1, %epsilon : f32
    %3 = math.rsqrt %2 : f32
    linalg.yield %3 : f32
  } -> !keep
  %unit = linalg.generic #by_row ins(%wide, %scale : !m, !keep) outs(%e : !m) {
  ^bb0(%v: f32, %s: f32, %_: f32):
    %0 = arith.mulf %v, %s : f32
    linalg.yield %0 : f32
  } -> !m
  %gains = linalg.broadcast ins(%gain : !v) outs(%e : !m) dimensions = [0]
  %scaled = linalg.mul ins(%unit, %gains : !m, !m) outs(%e : !m) -> !m
  %y = arith.truncf %scaled : !m to !h
  return %y : !h
}

// RUN: %{run} --entry=mean_and_range --arg=mxn --arg=m --arg=m --max-allocations=0
func.func @mean_and_range(%x: !m, %sum0: !v, %min0: !v) -> (!v, !v) {
  %sum, %min = linalg.reduce ins(%x, %x : !m, !m) outs(%sum0, %min0 : !v, !v)
      dimensions = [1] (%a: f32, %b: f32, %s: f32, %least: f32) {
    %0 = arith.addf %a, %s : f32
    %1 = arith.minimumf %b, %least : f32
    linalg.yield %0, %1 : f32, f32
  }
  return %sum, %min : !v, !v
}

// Of equal values, the first wins.
// RUN: %{run} --entry=argmin --arg=mxn:whole --arg=m:positive --arg=m
func.func @argmin(%x: !m, %min0: !v, %at0: !ids) -> (!v, !ids) {
  %min, %at = linalg.generic #two_results ins(%x : !m) outs(%min0, %at0 : !v, !ids) {
  ^bb0(%v: f32, %best: f32, %best_at: i64):
    %j = linalg.index 1 : index
    %here = arith.index_cast %j : index to i64
    %0 = arith.minimumf %v, %best : f32
    %wins = arith.cmpf olt, %v, %best : f32
    %1 = arith.select %wins, %here, %best_at : i64
    linalg.yield %0, %1 : f32, i64
  } -> (!v, !ids)
  return %min, %at : !v, !ids
}

// RUN: %{run} --entry=any_and_count --arg=mxn --arg=m --arg=
func.func @any_and_count(%x: !m, %any0: tensor<?xi1>, %count0: tensor<i64>)
    -> (tensor<?xi1>, tensor<i64>) {
  %squares = arith.mulf %x, %x : !m
  %hit = arith.cmpf olt, %squares, %x : !m
  %any = linalg.reduce { arith.ori } ins(%hit : tensor<?x?xi1>)
      outs(%any0 : tensor<?xi1>) dimensions = [1]
  %ones = arith.extui %hit : tensor<?x?xi1> to tensor<?x?xi64>
  %count = linalg.reduce { arith.addi } ins(%ones : tensor<?x?xi64>)
      outs(%count0 : tensor<i64>) dimensions = [0, 1]
  return %any, %count : tensor<?xi1>, tensor<i64>
}

// RUN: %{run} --entry=channel_sums --arg=bxcxhxw:whole --arg=1xcx1x1:whole \
// RUN:   --max-allocations=0
!nchw = tensor<?x?x?x?xf32>
!channels = tensor<1x?x1x1xf32>
func.func @channel_sums(%x: !nchw, %init: !channels) -> !channels {
  %sums = linalg.generic {
      indexing_maps = [affine_map<(n, c, h, w) -> (n, c, h, w)>,
                       affine_map<(n, c, h, w) -> (0, c, 0, 0)>],
      iterator_types = ["reduction", "parallel", "reduction", "reduction"]}
      ins(%x : !nchw) outs(%init : !channels) {
  ^bb0(%v: f32, %acc: f32):
    %0 = arith.addf %v, %acc : f32
    linalg.yield %0 : f32
  } -> !channels
  return %sums : !channels
}

// RUN: %{run} --entry=squared_distances --arg=mxk --arg=nxk --arg=mxn
func.func @squared_distances(%x: !m, %y: !m, %init: !m) -> !m {
  %d = linalg.generic {
      indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (j, k)>,
                       affine_map<(i, j, k) -> (i, j)>],
      iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%x, %y : !m, !m) outs(%init : !m) {
  ^bb0(%a: f32, %b: f32, %acc: f32):
    %0 = arith.subf %a, %b : f32
    %1 = arith.mulf %0, %0 : f32
    %2 = arith.addf %acc, %1 : f32
    linalg.yield %2 : f32
  } -> !m
  return %d : !m
}
