// DEFINE: %{run} = mask-run %s --compare --max-cases=24

#maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (j, k)>,
         affine_map<(i, j, k) -> (i, j)>]
#single = [affine_map<() -> ()>, affine_map<() -> ()>, affine_map<() -> ()>]
!m = tensor<?x?xf32>
!lhs = tensor<?x?x4x2xf32>
!rhs = tensor<?x?x8x2xf32>
!acc = tensor<?x?x4x8xf32>

// The reference itself, on known values. The third column of `a` is past the
// extent of `b`, so its NaN does not count; `b` has no second row.
// RUN: mask-run %s --entry=known --reference --print | FileCheck %s
// RUN: %{run} --entry=known
// CHECK: result 0: 1x2xf32 = {{\[}}[111, 200]]
// CHECK: result 1: 1x2xf32 = {{\[}}[6, -7]]
!a = !mask.tile<1x3xf32>
!b = !mask.tile<2x3xf32>
!c = !mask.tile<1x2xf32>
func.func @known() -> (tensor<1x2xf32>, tensor<1x2xf32>) {
  %c0 = arith.constant 0 : index
  %x = arith.constant dense<[[1.0, 2.0, 0x7FC00000]]> : tensor<1x3xf32>
  %y = arith.constant dense<[[3.0, 4.0]]> : tensor<1x2xf32>
  %high = arith.constant dense<[[100.0, 200.0]]> : tensor<1x2xf32>
  %low = arith.constant dense<-7.0> : tensor<1x2xf32>
  %a = mask.load %x[%c0, %c0] : tensor<1x3xf32> -> !a
  %b = mask.load %y[%c0, %c0] : tensor<1x2xf32> -> !b
  %c = mask.load %high[%c0, %c0] : tensor<1x2xf32> -> !c
  %d = mask.load %low[%c0, %c0] : tensor<1x2xf32> -> !c
  %dot = mask.inner_tiled %a, %b into %c kind #mask.float_dot<m = 1, n = 2, k = 3>
      indexing_maps #single : !a, !b into !c
  %max = mask.inner_tiled %a, %b into %d kind #mask.max_plus<m = 1, n = 2, k = 3>
      indexing_maps #single : !a, !b into !c
  %0 = mask.store %dot, %high[%c0, %c0] : !c, tensor<1x2xf32>
  %1 = mask.store %max, %low[%c0, %c0] : !c, tensor<1x2xf32>
  return %0, %1 : tensor<1x2xf32>, tensor<1x2xf32>
}

// Every operand has extents of its own, in the outer and the inner dimensions.
// RUN: %{run} --entry=max_plus_tiles,int8_tiles --sizes=0..5 \
// RUN:   --arg=axbxcxd --arg=exfxgxh --arg=ixjxkxl
!any = tensor<?x?x?x?xf32>
func.func @max_plus_tiles(%x: !any, %y: !any, %z: !any) -> !any {
  %c0 = arith.constant 0 : index
  %a = mask.load %x[%c0, %c0, %c0, %c0] : !any -> !mask.tile<2x2x2x3xf32>
  %b = mask.load %y[%c0, %c0, %c0, %c0] : !any -> !mask.tile<1x2x4x3xf32>
  %c = mask.load %z[%c0, %c0, %c0, %c0] : !any -> !mask.tile<2x1x2x4xf32>
  %d = mask.inner_tiled %a, %b into %c kind #mask.max_plus<m = 2, n = 4, k = 3>
      indexing_maps #maps
      : !mask.tile<2x2x2x3xf32>, !mask.tile<1x2x4x3xf32> into !mask.tile<2x1x2x4xf32>
  %r = mask.store %d, %z[%c0, %c0, %c0, %c0] : !mask.tile<2x1x2x4xf32>, !any
  return %r : !any
}

!bytes = tensor<?x?x?x?xi8>
!sums = tensor<?x?x?x?xi32>
func.func @int8_tiles(%x: !bytes, %y: !bytes, %z: !sums) -> !sums {
  %c0 = arith.constant 0 : index
  %a = mask.load %x[%c0, %c0, %c0, %c0] : !bytes -> !mask.tile<2x2x2x4xi8>
  %b = mask.load %y[%c0, %c0, %c0, %c0] : !bytes -> !mask.tile<1x2x4x4xi8>
  %c = mask.load %z[%c0, %c0, %c0, %c0] : !sums -> !mask.tile<2x1x2x4xi32>
  %d = mask.inner_tiled %a, %b into %c kind #mask.int8_dot<m = 2, n = 4, k = 4>
      indexing_maps #maps
      : !mask.tile<2x2x2x4xi8>, !mask.tile<1x2x4x4xi8> into !mask.tile<2x1x2x4xi32>
  %r = mask.store %d, %z[%c0, %c0, %c0, %c0] : !mask.tile<2x1x2x4xi32>, !sums
  return %r : !sums
}

// RUN: %{run} --entry=mmt4d_f16,max_plus_tensors --sizes=0..3,9 \
// RUN:   --arg=mxkx4x2 --arg=nxkx8x2 --arg=mxnx4x8
func.func @mmt4d_f16(%a: tensor<?x?x4x2xf16>, %b: tensor<?x?x8x2xf16>, %c: !acc) -> !acc {
  %d = linalg.mmt4d ins(%a, %b : tensor<?x?x4x2xf16>, tensor<?x?x8x2xf16>)
      outs(%c : !acc) -> !acc
  return %d : !acc
}

func.func @max_plus_tensors(%a: !lhs, %b: !rhs, %c: !acc) -> !acc {
  %d = mask.inner_tiled %a, %b into %c kind #mask.max_plus<m = 4, n = 8, k = 2>
      indexing_maps #maps : !lhs, !rhs into !acc
  return %d : !acc
}

// Any padding value counts as it would in the packed form.
// RUN: %{run} --entry=packed --max-allocations=1 --arg=mxk --arg=kxn --arg=mxn --arg=0.75
// Extents that differ within one tile take the packed form.
// RUN: %{run} --entry=packed --arg=4m+1x2k+1 --arg=2k+2x8n+5 --arg=4m+3x8n+2 \
// RUN:   --arg=0.75 --sizes=0..2
func.func @packed(%a: !m, %b: !m, %c: !m, %value: f32) -> !m {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %m = tensor.dim %a, %c0 : !m
  %k = tensor.dim %a, %c1 : !m
  %n = tensor.dim %b, %c1 : !m
  %mt = affine.apply affine_map<()[m] -> (m ceildiv 4)>()[%m]
  %nt = affine.apply affine_map<()[n] -> (n ceildiv 8)>()[%n]
  %kt = affine.apply affine_map<()[k] -> (k ceildiv 2)>()[%k]
  %ea = tensor.empty(%mt, %kt) : !lhs
  %eb = tensor.empty(%nt, %kt) : !rhs
  %ec = tensor.empty(%mt, %nt) : !acc
  %pa = linalg.pack %a padding_value(%value : f32) inner_dims_pos = [0, 1]
      inner_tiles = [4, 2] into %ea : !m -> !lhs
  %pb = linalg.pack %b padding_value(%value : f32) outer_dims_perm = [1, 0]
      inner_dims_pos = [1, 0] inner_tiles = [8, 2] into %eb : !m -> !rhs
  %pc = linalg.fill ins(%value : f32) outs(%ec : !acc) -> !acc
  %pd = linalg.mmt4d ins(%pa, %pb : !lhs, !rhs) outs(%pc : !acc) -> !acc
  %d = linalg.unpack %pd inner_dims_pos = [0, 1] inner_tiles = [4, 8] into %c : !acc -> !m
  return %d : !m
}
