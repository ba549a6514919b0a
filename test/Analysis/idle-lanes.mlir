// RUN: mask-opt %s --mask-print-idle-lanes -o /dev/null 2>&1 | FileCheck %s

!mem = memref<?x?xi32>
!tile = !mask.tile<2x4xi32>

// CHECK-LABEL: idle lanes of @elementwise
func.func @elementwise(%x: !mem, %i: index, %j: index) {
  %c3 = arith.constant 3 : i32
  // CHECK-NEXT: [?, 0]
  %t = mask.load %x[%i, %i] : !mem -> !tile
  // CHECK-NEXT: [3, 3]
  %threes = mask.broadcast %c3 : i32 -> !tile
  // CHECK-NEXT: [?, -3]
  %less = mask.map { arith.subi } %t, %threes : !tile
  // CHECK-NEXT: [-3, ?]
  %turned = mask.transpose %less by [1, 0] : !tile -> !mask.tile<4x2xi32>
  // CHECK-NEXT: [?, -3, ?]
  %deep = mask.broadcast %turned along [0] : !mask.tile<4x2xi32> -> !mask.tile<5x4x2xi32>
  // A division by zero gives nothing.
  // CHECK-NEXT: [?, ?]
  %quotient = mask.map { arith.divsi } %threes, %t : !tile
  // CHECK-NEXT: [?, 0]
  %u = mask.load %x[%i, %j] : !mem -> !tile
  // A lane that is idle in %t may be valid in %u.
  // CHECK-NEXT: [?, ?]
  %sum = mask.map { arith.addi } %t, %u : !tile
  // A narrow leaves data in the lanes that it cuts.
  // CHECK-NEXT: [?, ?]
  %cut = mask.narrow %t to [%i, %j] : !tile
  return
}

// CHECK-LABEL: idle lanes of @carries
func.func @carries(%x: !mem, %i: index, %n: index) {
  %c1 = arith.constant 1 : i32
  // CHECK-NEXT: [?, 0]
  %t = mask.load %x[%i, %i] : !mem -> !tile
  // CHECK-NEXT: [1, 1]
  %ones = mask.broadcast %c1 : i32 -> !tile
  // CHECK-NEXT: #0: [?, 0]
  // CHECK-NEXT: #1: [?, ?]
  %r:2 = scf.for %k = %i to %n step %n iter_args(%a = %t, %b = %t) -> (!tile, !tile) {
    %twice = mask.map { arith.addi } %a, %a : !tile
    %more = mask.map { arith.addi } %b, %ones : !tile
    scf.yield %twice, %more : !tile, !tile
  }
  return
}
