// DEFINE: %{run} = mask-run %s --gpu=emulate --options=chip=sm_90a

// Two groups each copy one row, and the second copy has a source size. The
// arguments are that size in elements, and how many groups to wait for.
// DEFINE: %{async} = %{run} --entry=async --arg='dense<[[1, 2, 3, 4], [5, 6, 7, 8]]> : tensor<2x4xi32>' --print
// RUN: %{async} --arg=3 --arg=2 | FileCheck %s --check-prefix=BOTH
// RUN: %{async} --arg=0 --arg=2 | FileCheck %s --check-prefix=EMPTY
// RUN: %{async} --arg=3 --arg=1 | FileCheck %s --check-prefix=FIRST
// RUN: %{async} --arg=3 --arg=0 | FileCheck %s --check-prefix=NONE
// RUN: not %{async} --arg=5 --arg=2 2>&1 | FileCheck %s --check-prefix=LONG
// BOTH: {{\[}}[1, 2, 3, 4], [5, 6, 7, 0]]
// EMPTY: {{\[}}[1, 2, 3, 4], [0, 0, 0, 0]]
// FIRST: {{\[}}[1, 2, 3, 4], [-1, -1, -1, -1]]
// NONE: {{\[}}[-1, -1, -1, -1], [-1, -1, -1, -1]]
// LONG: a cp.async of 16 bytes has a source of 20
module attributes {gpu.container_module} {
gpu.module @async_kernels {
  memref.global "private" @rows : memref<2x4xi32, 3> = uninitialized {alignment = 16}
  gpu.func @copy(%x: memref<2x4xi32>, %size: index, %waits: index) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %rows = memref.get_global @rows : memref<2x4xi32, 3>
    %zeros = arith.constant dense<0> : vector<4xi32>
    vector.store %zeros, %rows[%c0, %c0] : memref<2x4xi32, 3>, vector<4xi32>
    %a = nvgpu.device_async_copy %x[%c0, %c0], %rows[%c0, %c0], 4 : memref<2x4xi32> to memref<2x4xi32, 3>
    nvvm.cp.async.commit.group
    %b = nvgpu.device_async_copy %x[%c1, %c0], %rows[%c1, %c0], 4, %size {bypassL1}
        : memref<2x4xi32> to memref<2x4xi32, 3>
    nvvm.cp.async.commit.group
    scf.index_switch %waits
    case 1 {
      nvvm.cp.async.wait.group 1
      scf.yield
    }
    case 2 {
      nvvm.cp.async.wait.group 0
      scf.yield
    }
    default {
      nvvm.cp.async.wait.group 2
    }
    affine.for %i = 0 to 2 {
      %row = vector.load %rows[%i, %c0] : memref<2x4xi32, 3>, vector<4xi32>
      vector.store %row, %x[%i, %c0] : memref<2x4xi32>, vector<4xi32>
    }
    gpu.return
  }
}

func.func @async(%x: memref<2x4xi32>, %size: index, %waits: index) {
  %c1 = arith.constant 1 : index
  gpu.launch_func @async_kernels::@copy blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1)
      args(%x : memref<2x4xi32>, %size : index, %waits : index)
  return
}

// Loads a 2x4 box of a 2x3 tensor. The arguments are its row stride in bytes,
// the box's column and row, the bytes to expect and the parity to wait for.
// DEFINE: %{box} = %{run} --entry=box --arg='dense<[[1, 2, 3, 4], [5, 6, 7, 8]]> : tensor<2x4xi32>' --arg=8 --print
// RUN: %{box} --arg=16 --arg=0 --arg=0 --arg=32 --arg=0 | FileCheck %s --check-prefix=BOX
// RUN: %{box} --arg=16 --arg=0 --arg=-1 --arg=32 --arg=0 | FileCheck %s --check-prefix=ABOVE
// RUN: not %{box} --arg=12 --arg=0 --arg=0 --arg=32 --arg=0 2>&1 | FileCheck %s --check-prefix=STRIDE
// RUN: not %{box} --arg=16 --arg=1 --arg=0 --arg=32 --arg=0 2>&1 | FileCheck %s --check-prefix=COLUMN
// RUN: not %{box} --arg=16 --arg=0 --arg=0 --arg=48 --arg=0 2>&1 | FileCheck %s --check-prefix=BYTES
// RUN: not %{box} --arg=16 --arg=0 --arg=0 --arg=32 --arg=1 2>&1 | FileCheck %s --check-prefix=PARITY
// BOX: argument 1: 8xi32 = [1, 2, 3, 0, 5, 6, 7, 0]
// ABOVE: argument 1: 8xi32 = [0, 0, 0, 0, 1, 2, 3, 0]
// STRIDE: invalid tensor map: each stride must be a multiple of 16 bytes
// COLUMN: a tensor load starts at byte 4 of a row, which is not a multiple of 16
// BYTES: waits forever at mbarrier.try.wait.parity
// PARITY: a block exits without waiting for a tensor load
gpu.module @box_kernels {
  llvm.mlir.global internal @tile() {addr_space = 3 : i32, alignment = 128} : !llvm.array<8 x i32>
  llvm.mlir.global internal @mbarrier() {addr_space = 3 : i32, alignment = 8} : i64
  gpu.func @load(%map: !llvm.ptr, %out: memref<8xi32>, %column: i32, %row: i32, %bytes: i32, %parity: i32) kernel {
    %c7 = arith.constant 7 : index
    %one = arith.constant 1 : i32
    %tile = llvm.mlir.addressof @tile : !llvm.ptr<3>
    %mbarrier = llvm.mlir.addressof @mbarrier : !llvm.ptr<3>
    %t = gpu.thread_id x
    %leads = arith.cmpi eq, %t, %c7 : index
    scf.if %leads {
      nvvm.mbarrier.init %mbarrier, %one : !llvm.ptr<3>, i32
    }
    gpu.barrier
    scf.if %leads {
      nvvm.mbarrier.arrive.expect_tx %mbarrier, %bytes : !llvm.ptr<3>, i32
      nvvm.cp.async.bulk.tensor.shared.cluster.global %tile, %map, %mbarrier, box[%column, %row] {isCTAOnly = true}
          : !llvm.ptr<3>, !llvm.ptr
    }
    scf.while : () -> () {
      %done = nvvm.mbarrier.try_wait %mbarrier, %parity : !llvm.ptr<3>, i32 -> i1
      %true = arith.constant true
      %again = arith.xori %done, %true : i1
      scf.condition(%again)
    } do {
      scf.yield
    }
    %lane = nvvm.read.ptx.sreg.laneid : i32
    %address = llvm.getelementptr %tile[%lane] : (!llvm.ptr<3>, i32) -> !llvm.ptr<3>, i32
    %v = llvm.load %address : !llvm.ptr<3> -> i32
    memref.store %v, %out[%t] : memref<8xi32>
    gpu.return
  }
}

llvm.func @mgpuTensorMapEncodeTiled(!llvm.ptr, i32, i32, i64, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, i32, i32, i32, i32)
llvm.mlir.global internal constant @sizes(dense<[3, 2]> : tensor<2xi64>) : !llvm.array<2 x i64>
llvm.mlir.global internal constant @sides(dense<[4, 2]> : tensor<2xi32>) : !llvm.array<2 x i32>
llvm.mlir.global internal constant @steps(dense<1> : tensor<2xi32>) : !llvm.array<2 x i32>

func.func private @address(%x: memref<128xi8>) -> !llvm.ptr {
  %index = memref.extract_aligned_pointer_as_index %x : memref<128xi8> -> index
  %bits = arith.index_cast %index : index to i64
  %address = llvm.inttoptr %bits : i64 to !llvm.ptr
  return %address : !llvm.ptr
}

func.func @box(%x: memref<2x4xi32>, %out: memref<8xi32>, %stride: i64, %column: i32, %row: i32, %bytes: i32, %parity: i32) {
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %none = arith.constant 0 : i32
  %two = arith.constant 2 : i32
  %index = memref.extract_aligned_pointer_as_index %x : memref<2x4xi32> -> index
  %base = arith.index_cast %index : index to i64
  %sizes = llvm.mlir.addressof @sizes : !llvm.ptr
  %sides = llvm.mlir.addressof @sides : !llvm.ptr
  %steps = llvm.mlir.addressof @steps : !llvm.ptr
  %strides = llvm.alloca %two x i64 : (i32) -> !llvm.ptr
  llvm.store %stride, %strides : i64, !llvm.ptr
  %host = memref.alloca() {alignment = 64} : memref<128xi8>
  %hostMap = call @address(%host) : (memref<128xi8>) -> !llvm.ptr
  llvm.call @mgpuTensorMapEncodeTiled(%hostMap, %two, %two, %base, %sizes, %strides, %sides, %steps, %none, %none, %none, %none)
      : (!llvm.ptr, i32, i32, i64, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, i32, i32, i32, i32) -> ()
  %device = gpu.alloc() : memref<128xi8>
  gpu.memcpy %device, %host : memref<128xi8>, memref<128xi8>
  %map = call @address(%device) : (memref<128xi8>) -> !llvm.ptr
  gpu.launch_func @box_kernels::@load blocks in (%c1, %c1, %c1) threads in (%c8, %c1, %c1)
      args(%map : !llvm.ptr, %out : memref<8xi32>, %column : i32, %row : i32, %bytes : i32, %parity : i32)
  gpu.dealloc %device : memref<128xi8>
  return
}
}
