// A large workspace is kept for the next call, is never shared, and goes with its library.

// The program reads the C library's own accounts.
// UNSUPPORTED: sanitizers

// RUN: mask-compile %s -o %t.so && clang %S/Inputs/calls.c -o %t && %t %t.so | FileCheck %s --match-full-lines
//      CHECK: small: 0 MiB
// CHECK-NEXT: large: 40 MiB
// CHECK-NEXT: smaller: 40 MiB
// CHECK-NEXT: larger: 48 MiB
// CHECK-NEXT: together: 48 MiB
// CHECK-NEXT: closed: 0 MiB

// RUN: mask-run %s --compare --arg=n --sizes=0,5,3000000

// Gives the sum of the first n odd numbers, by way of two arrays.
func.func @f(%n: index) -> i32 attributes {llvm.emit_c_interface} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %a = memref.alloc(%n) : memref<?xi32>
  %b = memref.alloc(%n) : memref<?xi32>
  scf.for %i = %c0 to %n step %c1 {
    %next = arith.addi %i, %c1 : index
    %low = arith.index_cast %i : index to i32
    %high = arith.index_cast %next : index to i32
    memref.store %low, %a[%i] : memref<?xi32>
    memref.store %high, %b[%i] : memref<?xi32>
  }
  %sum = scf.for %i = %c0 to %n step %c1 iter_args(%total = %zero) -> i32 {
    %low = memref.load %a[%i] : memref<?xi32>
    %high = memref.load %b[%i] : memref<?xi32>
    %odd = arith.addi %low, %high : i32
    %more = arith.addi %total, %odd : i32
    memref.store %more, %a[%i] : memref<?xi32>
    scf.yield %more : i32
  }
  memref.dealloc %a : memref<?xi32>
  memref.dealloc %b : memref<?xi32>
  return %sum : i32
}
