// DEFINE: %{run} = mask-run %s --gpu=emulate

// RUN: %{run} --entry=ids --arg=2x1x2x2x1x2 --print | FileCheck %s --check-prefix=IDS
// IDS: = {{\[+}}0, 1]], {{\[+}}100, 101]]], {{\[+}}1000, 1001]], {{\[+}}1100, 1101]]]]],
// IDS-SAME: {{\[+}}100000, 100001]], {{\[+}}100100, 100101]]], {{\[+}}101000, 101001]], {{\[+}}101100, 101101]]]]]]
func.func @ids(%out: memref<2x1x2x2x1x2xindex>) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c2, %gy = %c1, %gz = %c2)
             threads(%x, %y, %z) in (%sx = %c2, %sy = %c1, %sz = %c2) {
    %id = affine.apply affine_map<(a, b, c, d, e, f) -> (a * 100000 + b * 10000 + c * 1000 + d * 100 + e * 10 + f)>
        (%bz, %by, %bx, %z, %y, %x)
    memref.store %id, %out[%bz, %by, %bx, %z, %y, %x] : memref<2x1x2x2x1x2xindex>
    gpu.terminator
  }
  return
}

// Each thread takes the value of the next, through shared memory. Without the
// barrier that works only if the threads run backwards, and the other way round.
// DEFINE: %{shift} = %{run} --entry=shift --against-entry=shift_reference --arg=3x96
// RUN: %{shift} --arg=1 --arg=true
// RUN: %{shift} --arg=-1 --arg=true
// RUN: not %{shift} --arg=1 --arg=false 2>&1 | FileCheck %s --check-prefix=FORWARDS
// RUN: not %{shift} --arg=-1 --arg=false 2>&1 | FileCheck %s --check-prefix=BACKWARDS
// FORWARDS: @shift: argument 0: {{.*}}nan
// BACKWARDS: @shift: threads backwards: argument 0: {{.*}}nan
#clamped = affine_map<(i)[step] -> (i + step, 95)>
func.func @shift(%x: memref<3x96xf32>, %step: index, %waits: i1) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c96 = arith.constant 96 : index
  gpu.launch blocks(%b, %by, %bz) in (%gx = %c3, %gy = %c1, %gz = %c1)
             threads(%t, %y, %z) in (%sx = %c96, %sy = %c1, %sz = %c1)
             workgroup(%shared: memref<96xf32, #gpu.address_space<workgroup>>) {
    %mine = memref.load %x[%b, %t] : memref<3x96xf32>
    memref.store %mine, %shared[%t] : memref<96xf32, #gpu.address_space<workgroup>>
    scf.if %waits {
      gpu.barrier
    }
    %near = affine.min #clamped(%t)[%step]
    %from = arith.maxsi %near, %c0 : index
    %other = memref.load %shared[%from] : memref<96xf32, #gpu.address_space<workgroup>>
    memref.store %other, %x[%b, %t] : memref<3x96xf32>
    gpu.terminator
  }
  return
}

func.func @shift_reference(%x: memref<3x96xf32>, %step: index, %waits: i1) {
  %c0 = arith.constant 0 : index
  %old = memref.alloca() : memref<3x96xf32>
  memref.copy %x, %old : memref<3x96xf32> to memref<3x96xf32>
  scf.forall (%b, %t) in (3, 96) {
    %near = affine.min #clamped(%t)[%step]
    %from = arith.maxsi %near, %c0 : index
    %other = memref.load %old[%b, %from] : memref<3x96xf32>
    memref.store %other, %x[%b, %t] : memref<3x96xf32>
  }
  return
}

// RUN: %{run} --entry=warp --arg=7x8 --print | FileCheck %s --check-prefix=WARP
// WARP: [3, 2, 1, 0, 7, 6, 5, 4],
// WARP-SAME: [0, 1, 2, 0, 1, 2, 3, 4],
// WARP-SAME: [3, 4, 5, 6, 7, 5, 6, 7],
// WARP-SAME: [3, 3, 3, 3, 3, 3, 3, 3],
// WARP-SAME: [0, 0, 0, 1, 1, 1, 1, 1],
// WARP-SAME: [248, 248, 248, 248, 248, 248, 248, 248],
// WARP-SAME: [28, 28, 28, 28, 28, 28, 28, 28]]
func.func @warp(%out: memref<7x8xi32>) {
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  gpu.launch blocks(%b, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%t, %y, %z) in (%sx = %c8, %sy = %c1, %sz = %c1) {
    %three = arith.constant 3 : i32
    %width = arith.constant 8 : i32
    %members = arith.constant 255 : i32
    %lane = nvvm.read.ptx.sreg.laneid : i32
    %xor, %v0 = gpu.shuffle xor %lane, %three, %width : i32
    %lowest = arith.constant 0 : i32
    %pair = nvvm.shfl.sync up %members, %lane, %three, %lowest {return_value_and_is_valid}
        : i32 -> !llvm.struct<(i32, i1)>
    %up = llvm.extractvalue %pair[0] : !llvm.struct<(i32, i1)>
    %isAbove = llvm.extractvalue %pair[1] : !llvm.struct<(i32, i1)>
    %down, %v2 = gpu.shuffle down %lane, %three, %width : i32
    %idx, %v3 = gpu.shuffle idx %lane, %three, %width : i32
    %valid = arith.extui %isAbove : i1 to i32
    %ballot = nvvm.vote.sync ballot %members, %isAbove -> i32
    %sum = nvvm.redux.sync add %lane, %members : i32 -> i32
    affine.store %xor, %out[0, symbol(%t)] : memref<7x8xi32>
    affine.store %up, %out[1, symbol(%t)] : memref<7x8xi32>
    affine.store %down, %out[2, symbol(%t)] : memref<7x8xi32>
    affine.store %idx, %out[3, symbol(%t)] : memref<7x8xi32>
    affine.store %valid, %out[4, symbol(%t)] : memref<7x8xi32>
    affine.store %ballot, %out[5, symbol(%t)] : memref<7x8xi32>
    affine.store %sum, %out[6, symbol(%t)] : memref<7x8xi32>
    gpu.terminator
  }
  return
}

// RUN: %{run} --entry=math --against-entry=math_reference --arg=n:positive --arg= --sizes=1,33,100
func.func @math(%x: memref<?xf32>, %sum: memref<f32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %x, %c0 : memref<?xf32>
  gpu.launch blocks(%i, %by, %bz) in (%gx = %n, %gy = %c1, %gz = %c1)
             threads(%t, %y, %z) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %v = memref.load %x[%i] : memref<?xf32>
    %e = math.exp %v : f32
    %r = math.rsqrt %e : f32
    %q = nvvm.rcp.approx.ftz.f %r : f32
    %old = memref.atomic_rmw addf %q, %sum[] : (f32, memref<f32>) -> f32
    gpu.terminator
  }
  return
}

func.func @math_reference(%x: memref<?xf32>, %sum: memref<f32>) {
  linalg.reduce ins(%x : memref<?xf32>) outs(%sum : memref<f32>) dimensions = [0] (%v: f32, %acc: f32) {
    %e = math.exp %v : f32
    %q = math.sqrt %e : f32
    %next = arith.addf %acc, %q : f32
    linalg.yield %next : f32
  }
  return
}

// The threads below the first argument wait at one barrier, and those from the
// second at another.
// RUN: %{run} --entry=diverge --arg=64 --arg=64
// RUN: not %{run} --entry=diverge --arg=40 --arg=64 2>&1 | FileCheck %s --check-prefix=EXITS
// RUN: not %{run} --entry=diverge --arg=32 --arg=32 2>&1 | FileCheck %s --check-prefix=OTHER
// EXITS: kernel 'diverge_kernel', block (0, 0, 0), thread (40, 0, 0): exits while other threads wait at a barrier
// OTHER: thread (32, 0, 0): waits at another barrier than the threads before it
func.func @diverge(%below: index, %from: index) {
  %c1 = arith.constant 1 : index
  %c64 = arith.constant 64 : index
  gpu.launch blocks(%b, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%t, %y, %z) in (%sx = %c64, %sy = %c1, %sz = %c1) {
    %first = arith.cmpi ult, %t, %below : index
    scf.if %first {
      gpu.barrier
    }
    %second = arith.cmpi uge, %t, %from : index
    scf.if %second {
      gpu.barrier
    }
    gpu.terminator
  }
  return
}

// RUN: not %{run} --entry=lonely_shuffle 2>&1 | FileCheck %s --check-prefix=LONELY
// LONELY: thread (0, 0, 0): waits forever at shfl.sync.bfly
func.func @lonely_shuffle(%out: memref<i32>) {
  %c1 = arith.constant 1 : index
  %c32 = arith.constant 32 : index
  gpu.launch blocks(%b, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%t, %y, %z) in (%sx = %c32, %sy = %c1, %sz = %c1) {
    %first = arith.cmpi ult, %t, %c1 : index
    scf.if %first {
      %one = arith.constant 1 : i32
      %width = arith.constant 32 : i32
      %v, %valid = gpu.shuffle xor %one, %one, %width : i32
      memref.store %v, %out[] : memref<i32>
    }
    gpu.barrier
    gpu.terminator
  }
  return
}

// RUN: not %{run} --entry=assert 2>&1 | FileCheck %s --check-prefix=ASSERT
// ASSERT: thread (2, 0, 0): too far
func.func @assert() {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  gpu.launch blocks(%b, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%t, %y, %z) in (%sx = %c4, %sy = %c1, %sz = %c1) {
    %near = arith.cmpi ule, %t, %c1 : index
    cf.assert %near, "too far"
    gpu.terminator
  }
  return
}

// RUN: not %{run} --entry=unknown 2>&1 | FileCheck %s --check-prefix=UNKNOWN
// UNKNOWN: the emulator does not know 'read.ptx.sreg.clock', which 'unknown_kernel' uses
func.func @unknown(%out: memref<i32>) {
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%b, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%t, %y, %z) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %now = nvvm.read.ptx.sreg.clock : i32
    memref.store %now, %out[] : memref<i32>
    gpu.terminator
  }
  return
}

// RUN: not %{run} --entry=ids --time 2>&1 | FileCheck %s --check-prefix=TIME
// TIME: --time would measure the emulator
