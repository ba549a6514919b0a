// DEFINE: %{run} = mask-run %s --gpu=emulate

// RUN: %{run} --entry=load --arg=8 --arg=4
// RUN: not %{run} --entry=load --arg=8 --arg=5 2>&1 | FileCheck %s --check-prefix=PAST
// RUN: not %{run} --entry=load --arg=8 --arg=-4 2>&1 | FileCheck %s --check-prefix=BEFORE
// RUN: not %{run} --entry=load --arg=8 --arg=2 2>&1 | FileCheck %s --check-prefix=MISALIGNED
// RUN: not %{run} --entry=load --arg=7 --arg=0 2>&1 | FileCheck %s --check-prefix=ODD-BASE
// PAST: reads 16 bytes at offset 20 of argument 0, which has 32 bytes
// BEFORE: reads 16 bytes at offset -16 of argument 0, which has 32 bytes
// MISALIGNED: reads 16 bytes at offset 8 of argument 0, which is not aligned to 16
// ODD-BASE: reads 16 bytes at offset 0 of argument 0, which is not aligned to 16
func.func @load(%x: memref<?xf32>, %i: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%b, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%t, %y, %z) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %v = vector.load %x[%i] {alignment = 16} : memref<?xf32>, vector<4xf32>
    vector.store %v, %x[%c0] : memref<?xf32>, vector<4xf32>
    gpu.terminator
  }
  return
}

// Each block reads its shared memory, then writes it.
// RUN: %{run} --entry=shared --arg=1 --arg=16 --arg=3 --arg=2 --print | FileCheck %s --check-prefix=JUNK
// RUN: not %{run} --entry=shared --arg=1 --arg=16 --arg=4 --arg=2 2>&1 | FileCheck %s --check-prefix=SHARED
// RUN: %{run} --entry=shared --arg=1024 --arg=166912 --arg=41727 --arg=2
// RUN: %{run} --entry=shared --arg=1 --arg=166913 --arg=0 --arg=2 --options=chip=sm_90a
// RUN: not %{run} --entry=shared --arg=1 --arg=166913 --arg=0 --arg=2 2>&1 | FileCheck %s --check-prefix=BYTES
// RUN: not %{run} --entry=shared --arg=1025 --arg=16 --arg=0 --arg=2 2>&1 | FileCheck %s --check-prefix=BLOCK
// RUN: not %{run} --entry=shared --arg=4294967297 --arg=16 --arg=0 --arg=2 2>&1 | FileCheck %s --check-prefix=BLOCK
// RUN: not %{run} --entry=shared --arg=1 --arg=16 --arg=0 --arg=0 2>&1 | FileCheck %s --check-prefix=EMPTY
// RUN: not %{run} --entry=shared --arg=1 --arg=16 --arg=0 --arg=65536 2>&1 | FileCheck %s --check-prefix=GRID
// JUNK: 2xf32 = [nan, nan]
// SHARED: reads 4 bytes at offset 16 of dynamic shared memory, which has 16 bytes
// BYTES: cannot launch 'shared_kernel': 166913 bytes of shared memory are more than 166912
// BLOCK: a block of {{[0-9]+}}x1x1 is not within 1x1x1 to 1024x1024x64
// EMPTY: a grid of 1x0x1 is not within
// GRID: a grid of 1x65536x1 is not within 1x1x1 to 2147483647x65535x65535
!shared = memref<?xf32, #gpu.address_space<workgroup>>
func.func @shared(%threads: index, %bytes: i32, %i: index, %out: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %out, %c0 : memref<?xf32>
  gpu.launch blocks(%bx, %b, %bz) in (%gx = %c1, %gy = %n, %gz = %c1)
             threads(%t, %y, %z) in (%sx = %threads, %sy = %c1, %sz = %c1)
             dynamic_shared_memory_size %bytes {
    %raw = gpu.dynamic_shared_memory : memref<?xi8, #gpu.address_space<workgroup>>
    %floats = memref.view %raw[%c0][%i] : memref<?xi8, #gpu.address_space<workgroup>> to !shared
    %v = memref.load %floats[%i] : !shared
    memref.store %v, %out[%b] : memref<?xf32>
    %one = arith.constant 1.0 : f32
    memref.store %one, %floats[%i] : !shared
    gpu.terminator
  }
  return
}

func.func private @fill(%x: memref<2xf32>) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  gpu.launch blocks(%b, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%t, %y, %z) in (%sx = %c2, %sy = %c1, %sz = %c1) {
    %one = arith.constant 1.0 : f32
    memref.store %one, %x[%t] : memref<2xf32>
    gpu.terminator
  }
  return
}

// RUN: %{run} --entry=result --print | FileCheck %s --check-prefix=RESULT
// RESULT: result 0: 2xf32 = [1, 1]
// RESULT: result 1: 2xf32 = [nan, nan]
func.func @result() -> (memref<2xf32>, memref<2xf32>) {
  %x = gpu.alloc() : memref<2xf32>
  %fresh = gpu.alloc() : memref<2xf32>
  call @fill(%x) : (memref<2xf32>) -> ()
  return %x, %fresh : memref<2xf32>, memref<2xf32>
}

// RUN: not %{run} --entry=host_load 2>&1 | FileCheck %s --check-prefix=HOST-LOAD
// HOST-LOAD: host code touches device memory
func.func @host_load(%x: memref<2xf32>) -> f32 {
  call @fill(%x) : (memref<2xf32>) -> ()
  %v = affine.load %x[0] : memref<2xf32>
  return %v : f32
}

// RUN: not %{run} --entry=host_memory 2>&1 | FileCheck %s --check-prefix=HOST-MEMORY
// HOST-MEMORY: writes 4 bytes at 0x{{[0-9a-f]+}}, which is not device memory
func.func @host_memory() {
  %x = memref.alloca() : memref<2xf32>
  call @fill(%x) : (memref<2xf32>) -> ()
  return
}

// RUN: not %{run} --entry=host_result 2>&1 | FileCheck %s --check-prefix=HOST-RESULT
// HOST-RESULT: returns memory of the host
func.func @host_result(%x: memref<2xf32>) -> memref<2xf32> {
  call @fill(%x) : (memref<2xf32>) -> ()
  %result = memref.alloc() : memref<2xf32>
  return %result : memref<2xf32>
}

// RUN: not %{run} --entry=freed 2>&1 | FileCheck %s --check-prefix=FREED
// FREED: writes 4 bytes at 0x{{[0-9a-f]+}}, which was freed
func.func @freed() {
  %x = gpu.alloc() : memref<2xf32>
  gpu.dealloc %x : memref<2xf32>
  call @fill(%x) : (memref<2xf32>) -> ()
  return
}

// RUN: not %{run} --entry=leak --against-entry=nothing 2>&1 | FileCheck %s --check-prefix=LEAK
// LEAK: leaks 1 of its 1 heap allocations
func.func @leak() {
  %x = gpu.alloc() : memref<2xf32>
  call @fill(%x) : (memref<2xf32>) -> ()
  return
}

func.func @nothing() {
  return
}

// RUN: not %{run} --entry=no_wait 2>&1 | FileCheck %s --check-prefix=NO-WAIT
// NO-WAIT: returns without waiting for the device
llvm.func @mgpuMemset32(!llvm.ptr, i32, i64, !llvm.ptr)
func.func @no_wait(%x: memref<2xf32>) {
  call @fill(%x) : (memref<2xf32>) -> ()
  %index = memref.extract_aligned_pointer_as_index %x : memref<2xf32> -> index
  %bits = arith.index_cast %index : index to i64
  %address = llvm.inttoptr %bits : i64 to !llvm.ptr
  %value = arith.constant 0 : i32
  %count = arith.constant 2 : i64
  %stream = llvm.mlir.zero : !llvm.ptr
  llvm.call @mgpuMemset32(%address, %value, %count, %stream) : (!llvm.ptr, i32, i64, !llvm.ptr) -> ()
  return
}
