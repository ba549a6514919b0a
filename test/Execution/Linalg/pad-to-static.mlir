// The padded program means the same before any vectorization, and after it.
// RUN: mask-opt %s --mask-pad-to-static --remarks-filter-missed=mask \
// RUN:   --verify-diagnostics -o %t.mlir
// DEFINE: %{run} = mask-run %t.mlir --against=%s --entry=row_max,row_dot,row_exp \
// DEFINE:   --arg=mx11:negative --arg=m:negative --arg=n --sizes=0,1,7,11 --sizes=m=3
// RUN: %{run} --reference
// RUN: %{run}

!storage = tensor<3x11xf32>
!m = tensor<3x?xf32>
!v = tensor<3xf32>
#rows = {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>,
                          affine_map<(i, j) -> (i)>],
         iterator_types = ["parallel", "reduction"]}

func.func @row_max(%all: !storage, %init: !v, %wanted: index) -> !v {
  %n = affine.min affine_map<()[n] -> (n, 11)>()[%wanted]
  %x = tensor.extract_slice %all[0, 0] [3, %n] [1, 1] : !storage to !m
  %y = linalg.reduce { arith.maximumf } ins(%x : !m) outs(%init : !v) dimensions = [1]
  return %y : !v
}

func.func @row_dot(%all: !storage, %init: !v, %wanted: index) -> !v {
  %n = affine.min affine_map<()[n] -> (n, 11)>()[%wanted]
  %x = tensor.extract_slice %all[0, 0] [3, %n] [1, 1] : !storage to !m
  %y = linalg.generic #rows ins(%x, %x : !m, !m) outs(%init : !v) {
  ^bb0(%a: f32, %b: f32, %acc: f32):
    %0 = arith.mulf %a, %b : f32
    %1 = arith.addf %acc, %0 : f32
    linalg.yield %1 : f32
  } -> !v
  return %y : !v
}

func.func @row_exp(%all: !storage, %init: !v, %wanted: index) -> !m {
  %n = affine.min affine_map<()[n] -> (n, 11)>()[%wanted]
  %x = tensor.extract_slice %all[0, 0] [3, %n] [1, 1] : !storage to !m
  %e = tensor.empty(%n) : !m
  %y = linalg.exp ins(%x : !m) outs(%e : !m) -> !m
  return %y : !m
}
