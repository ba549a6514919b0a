// Rows with a NaN, or whose maximum is a zero of either sign, come out exact.

// REQUIRES: host-avx2
// DEFINE: %{run} = mask-run %s --compare --rtol=0 --atol=0 --sizes=m=64 --sizes=n=0..41 \
// DEFINE:   --options=cpu=x86-64 --options=cpu=x86-64-v3 --options=cpu=native
// RUN: %{run} --arg=mxn:special --arg=m:special
// RUN: %{run} --arg=mxn:negative --arg=m:special
// RUN: mask-opt %s --mask-set-target=triple=x86_64 --mask-speculate-maxima | FileCheck %s

// CHECK: llvm.intr.expect
// CHECK-NOT: llvm.intr.expect

!vec = vector<8xf32>

func.func @row_maxima(%x: memref<?x?xf32>, %out: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %m = memref.dim %x, %c0 : memref<?x?xf32>
  %n = memref.dim %x, %c1 : memref<?x?xf32>
  %left = arith.remui %n, %c8 : index
  %full = arith.subi %n, %left : index
  %lowest = arith.constant dense<0xFF800000> : !vec
  %zeros = arith.constant dense<0.0> : !vec
  scf.for %i = %c0 to %m step %c1 {
    %body = scf.for %j = %c0 to %full step %c8 iter_args(%best = %lowest) -> !vec {
      %v = vector.load %x[%i, %j] : memref<?x?xf32>, !vec
      // Positive numbers would hide the zeros.
      %positive = arith.cmpf ogt, %v, %zeros : !vec
      %negated = arith.negf %v : !vec
      %w = arith.select %positive, %negated, %v : vector<8xi1>, !vec
      %better = arith.maximumf %best, %w : !vec
      scf.yield %better : !vec
    }
    %ragged = arith.cmpi ne, %left, %c0 : index
    %all = scf.if %ragged -> !vec {
      %mask = vector.create_mask %left : vector<8xi1>
      %v = vector.maskedload %x[%i, %full], %mask, %lowest : memref<?x?xf32>, vector<8xi1>, !vec into !vec
      %better = arith.maximumf %v, %body : !vec
      scf.yield %better : !vec
    } else {
      scf.yield %body : !vec
    }
    %old = memref.load %out[%i] : memref<?xf32>
    %new = vector.reduction <maximumf>, %all, %old : !vec into f32
    memref.store %new, %out[%i] : memref<?xf32>
  }
  return
}
