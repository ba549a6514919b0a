// Upstream's conversion lays the fragments out, so the emulator's reading of the
// PTX manual is checked against another one.

// DEFINE: %{sum} = to_f32
// DEFINE: %{check} = mask-opt --convert-vector-to-gpu=use-nvgpu --canonicalize %t.mlir -o %t.nvgpu.mlir \
// DEFINE:   && mask-run %t.nvgpu.mlir --gpu=emulate --entry=kernel --against=%S/Inputs/matmul.mlir --against-entry=%{sum} --data=whole
// RUN: cp %s %t.mlir && %{check}
// RUN: FileCheck %s < %t.nvgpu.mlir
// REDEFINE: %{sum} = to_f16
// RUN: sed 's/^!sum = f32/!sum = f16/' %s > %t.mlir && %{check}

// CHECK-DAG: nvgpu.ldmatrix {{.*}}numTiles = 4 : i32, transpose = false
// CHECK-DAG: nvgpu.ldmatrix {{.*}}numTiles = 2 : i32, transpose = true
// CHECK: nvgpu.mma.sync

!sum = f32
!sharedA = memref<16x16xf16, #gpu.address_space<workgroup>>
!sharedB = memref<16x8xf16, #gpu.address_space<workgroup>>

module attributes {gpu.container_module} {
  gpu.module @kernels {
    memref.global "private" @a : !sharedA = uninitialized {alignment = 16}
    memref.global "private" @b : !sharedB = uninitialized {alignment = 16}
    gpu.func @multiply(%a: memref<16x16xf16>, %b: memref<16x8xf16>, %c: memref<16x8x!sum>) kernel {
      %c0 = arith.constant 0 : index
      %c16 = arith.constant 16 : index
      %zero = arith.constant 0.0 : f16
      %zeroSum = arith.constant 0.0 : !sum
      %sharedA = memref.get_global @a : !sharedA
      %sharedB = memref.get_global @b : !sharedB
      %t = gpu.thread_id x
      %hasRow = arith.cmpi ult, %t, %c16 : index
      scf.if %hasRow {
        %rowA = vector.load %a[%t, %c0] : memref<16x16xf16>, vector<16xf16>
        vector.store %rowA, %sharedA[%t, %c0] : !sharedA, vector<16xf16>
        %rowB = vector.load %b[%t, %c0] : memref<16x8xf16>, vector<8xf16>
        vector.store %rowB, %sharedB[%t, %c0] : !sharedB, vector<8xf16>
      }
      gpu.barrier
      %left = vector.transfer_read %sharedA[%c0, %c0], %zero {in_bounds = [true, true]} : !sharedA, vector<16x16xf16>
      %right = vector.transfer_read %sharedB[%c0, %c0], %zero
          {in_bounds = [true, true], permutation_map = affine_map<(k, n) -> (n, k)>} : !sharedB, vector<8x16xf16>
      %init = vector.transfer_read %c[%c0, %c0], %zeroSum {in_bounds = [true, true]} : memref<16x8x!sum>, vector<16x8x!sum>
      %product = vector.contract {
          indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (m, n)>],
          iterator_types = ["parallel", "parallel", "reduction"]}
          %left, %right, %init : vector<16x16xf16>, vector<8x16xf16> into vector<16x8x!sum>
      vector.transfer_write %product, %c[%c0, %c0] {in_bounds = [true, true]} : vector<16x8x!sum>, memref<16x8x!sum>
      gpu.return
    }
  }

  func.func @kernel(%a: memref<16x16xf16>, %b: memref<16x8xf16>, %c: memref<16x8x!sum>) {
    %c1 = arith.constant 1 : index
    %c32 = arith.constant 32 : index
    gpu.launch_func @kernels::@multiply blocks in (%c1, %c1, %c1) threads in (%c32, %c1, %c1)
        args(%a : memref<16x16xf16>, %b : memref<16x8xf16>, %c : memref<16x8x!sum>)
    return
  }
}
