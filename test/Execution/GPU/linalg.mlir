// Each kind of kernel that linalg becomes, on the emulator.
// DEFINE: %{run} = mask-run %s --gpu=emulate --compare
// DEFINE: %{square} = --sizes=m=0,3,65 --sizes=n=1,72 --sizes=k=0,5,40

!v = tensor<?xf32>
!m = tensor<?x?xf32>

// RUN: %{run} --entry=add_bias --arg=mxn --arg=n --arg=mxn --sizes=m=0,3,9 --sizes=n=0,1,128,131
func.func @add_bias(%x: !m, %bias: !v, %out: !m) -> !m {
  %rows = linalg.broadcast ins(%bias : !v) outs(%out : !m) dimensions = [0]
  %sum = linalg.add ins(%x, %rows : !m, !m) outs(%out : !m) -> !m
  return %sum : !m
}

// RUN: %{run} --entry=square --arg=n --sizes=0,5,1024,1100 --strategy=all
func.func @square(%x: memref<?xf32>) {
  linalg.square ins(%x : memref<?xf32>) outs(%x : memref<?xf32>)
  return
}

// RUN: %{run} --entry=transpose --arg=mxn --arg=nxm --sizes=1,33 --options=access=block
func.func @transpose(%x: !m, %out: !m) -> !m {
  %t = linalg.transpose ins(%x : !m) outs(%out : !m) permutation = [1, 0]
  return %t : !m
}

// The longest is split over blocks.
// RUN: %{run} --entry=sum_i64 --arg=n --arg='dense<7> : tensor<i64>' --sizes=0,1,1025,13000
func.func @sum_i64(%x: tensor<?xi64>, %init: tensor<i64>) -> i64 {
  %sum = linalg.reduce { arith.addi } ins(%x : tensor<?xi64>) outs(%init : tensor<i64>) dimensions = [0]
  %value = tensor.extract %sum[] : tensor<i64>
  return %value : i64
}

// RUN: %{run} --entry=column_max --arg=mxn --arg=n --sizes=m=0,2,131 --sizes=n=0,7
func.func @column_max(%x: !m, %init: !v) -> !v {
  %max = linalg.reduce { arith.maximumf } ins(%x : !m) outs(%init : !v) dimensions = [0]
  return %max : !v
}

// RUN: %{run} --entry=matmul_f16 --arg=mxk:whole --arg=kxn:whole --arg=mxn:whole %{square}
// RUN: %{run} --entry=matmul_f16 --arg=65x40:whole --arg=40x9:whole --arg=65x9:whole \
// RUN:   --options=tile-sizes=64,64,32
// RUN: %{run} --entry=matmul_f16 --arg=mxk:whole --arg=kxn:whole --arg=mxn:whole %{square} \
// RUN:   --options=chip=sm_90a
func.func @matmul_f16(%a: tensor<?x?xf16>, %b: tensor<?x?xf16>, %c: !m) -> !m {
  %d = linalg.matmul ins(%a, %b : tensor<?x?xf16>, tensor<?x?xf16>) outs(%c : !m) -> !m
  return %d : !m
}

// The sizes that the compiler picks leave room for those that are given.
// RUN: %{run} --entry=matmul_f64 --arg=9x205:whole --arg=205x19:whole --arg=9x19:whole \
// RUN:   --options=tile-sizes=200 --options=tile-sizes=1000 --options=tile-sizes=4096,0,0
func.func @matmul_f64(%a: memref<?x?xf64>, %b: memref<?x?xf64>, %c: memref<?x?xf64>) {
  linalg.matmul ins(%a, %b : memref<?x?xf64>, memref<?x?xf64>) outs(%c : memref<?x?xf64>)
  return
}

// RUN: %{run} --entry=window --arg=4x7 --arg=2x3 --arg=3x5 --options=tile-sizes=8,200
func.func @window(%x: memref<?x?xi32>, %w: memref<2x3xi32>, %y: memref<?x?xi32>) {
  linalg.conv_2d ins(%x, %w : memref<?x?xi32>, memref<2x3xi32>) outs(%y : memref<?x?xi32>)
  return
}

// RUN: %{run} --entry=mma_kind --arg=mxkx16x16:whole --arg=nxkx8x16:whole --arg=mxnx16x8:whole \
// RUN:   --sizes=0,2
// RUN: mask-opt %s --symbol-privatize=exclude=mma_kind --symbol-dce --mask-lower-to-nvvm=format=llvm \
// RUN:   | FileCheck %s
// CHECK: nvvm.mma.sync {{.*}}bf16
func.func @mma_kind(%a: tensor<?x?x16x16xbf16>, %b: tensor<?x?x8x16xbf16>,
                    %c: tensor<?x?x16x8xf32>) -> tensor<?x?x16x8xf32> {
  %r = mask.inner_tiled %a, %b into %c kind #mask.mma_sync
      indexing_maps [affine_map<(i, j, k) -> (i, k)>,
                     affine_map<(i, j, k) -> (j, k)>,
                     affine_map<(i, j, k) -> (i, j)>]
      : tensor<?x?x16x16xbf16>, tensor<?x?x8x16xbf16> into tensor<?x?x16x8xf32>
  return %r : tensor<?x?x16x8xf32>
}

// RUN: %{run} --entry=add_constant --arg=3
func.func @add_constant(%x: tensor<3xf32>) -> tensor<3xf32> {
  %table = arith.constant dense<[1.0, 2.0, 4.0]> : tensor<3xf32>
  %sum = arith.addf %x, %table : tensor<3xf32>
  return %sum : tensor<3xf32>
}

// More iterations than the grid has blocks.
// RUN: %{run} --entry=past_the_grid --arg=65540
func.func @past_the_grid(%x: memref<?xi32>) {
  %c0 = arith.constant 0 : index
  %n = memref.dim %x, %c0 : memref<?xi32>
  scf.forall (%i) in (%n) {
    %own = memref.alloca() : memref<2xindex>
    %v = memref.load %x[%i] : memref<?xi32>
    %at = arith.index_cast %v : i32 to index
    %c1 = arith.constant 1 : index
    %slot = arith.andi %at, %c1 : index
    memref.store %i, %own[%slot] : memref<2xindex>
    %back = memref.load %own[%slot] : memref<2xindex>
    %r = arith.index_cast %back : index to i32
    memref.store %r, %x[%i] : memref<?xi32>
  }
  return
}

// A long sum leaves the other columns of its output alone.
// RUN: %{run} --entry=sum_into_a_column --arg=2x600 --arg=2x3
func.func @sum_into_a_column(%x: memref<?x?xi32>, %out: memref<?x3xi32>) {
  linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, 0)>],
                  iterator_types = ["parallel", "reduction"]}
      ins(%x : memref<?x?xi32>) outs(%out : memref<?x3xi32>) {
  ^bb0(%element: i32, %sum: i32):
    %next = arith.addi %element, %sum : i32
    linalg.yield %next : i32
  }
  return
}

// A second call finds the weights on the device, and the two temporaries share a workspace.
// RUN: %{run} --entry=three_products --arg=mx16:whole --arg=mx16:whole --sizes=0,70
// RUN: mask-run %s --gpu=emulate --entry=three_products --arg=70x16 --arg=70x16 --costs \
// RUN:   | FileCheck %s --check-prefix=COSTS --match-full-lines
// COSTS: launches: 3
// COSTS: waits: 1
// COSTS: allocations: 1
// COSTS: bytes uploaded: 0
!narrow = tensor<?x16xf32>
func.func @three_products(%x: !narrow, %out: !narrow) -> !narrow {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f32
  %w = arith.constant dense<0.5> : tensor<16x16xf32>
  %m = tensor.dim %x, %c0 : !narrow
  %empty = tensor.empty(%m) : !narrow
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : !narrow) -> !narrow
  %first = linalg.matmul ins(%x, %w : !narrow, tensor<16x16xf32>) outs(%zeros : !narrow) -> !narrow
  %second = linalg.matmul ins(%first, %w : !narrow, tensor<16x16xf32>) outs(%zeros : !narrow) -> !narrow
  %third = linalg.matmul ins(%second, %w : !narrow, tensor<16x16xf32>) outs(%out : !narrow) -> !narrow
  return %third : !narrow
}

// Enough tiles for the large one, with rows that are first copied to aligned ones.
// RUN: %{run} --entry=matmul_f16 --arg=1021x35:whole --arg=35x2043:whole --arg=1021x2043:whole \
// RUN:   --options=chip=sm_80 --options=chip=sm_90a

// Such a copy may be empty.
// RUN: %{run} --entry=matmul_f16 --arg=515x0 --arg=0x3 --arg=515x3:whole --options=chip=sm_80 --options=chip=sm_90a

// Tensor cores truncate: 2^24 + 3 would round to 2^24 + 4. And they give no -0.
// RUN: mask-run %s --gpu=emulate --entry=matmul_f16 --print --options=chip=sm_80 --options=chip=sm_90a \
// RUN:   --arg='dense<1.0> : tensor<1x1xf16>' --arg='dense<[[3.0, -0.0]]> : tensor<1x2xf16>' \
// RUN:   --arg='dense<[[16777216.0, -0.0]]> : tensor<1x2xf32>' | FileCheck %s --check-prefix=TRUNCATED
// TRUNCATED-COUNT-2: 1x2xf32 = {{\[\[}}16777218, 0]]

// The second kernel knows the temporary only by its address, which must keep it alive.
// RUN: %{run} --entry=known_by_address --arg=:whole --arg=:whole --options=chip=sm_90a
func.func @known_by_address(%a: tensor<5x600xf32>, %b: tensor<15x600xf32>) -> tensor<5x15xf32> {
  %zeros = arith.constant dense<0.0> : tensor<5x15xf32>
  %empty = tensor.empty() : tensor<600x15xf32>
  %turned = linalg.generic {indexing_maps = [affine_map<(i, j) -> (j, i)>, affine_map<(i, j) -> (i, j)>],
                            iterator_types = ["parallel", "parallel"]}
      ins(%b : tensor<15x600xf32>) outs(%empty : tensor<600x15xf32>) {
  ^bb0(%x: f32, %old: f32):
    %negated = arith.negf %x : f32
    linalg.yield %negated : f32
  } -> tensor<600x15xf32>
  %c = linalg.matmul ins(%a, %turned : tensor<5x600xf32>, tensor<600x15xf32>) outs(%zeros : tensor<5x15xf32>) -> tensor<5x15xf32>
  return %c : tensor<5x15xf32>
}
