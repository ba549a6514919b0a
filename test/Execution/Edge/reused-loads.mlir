// A ragged load that the rows repeat is padded once, where that pays.

// DEFINE: %{remarks} = mask-opt %s --remarks-filter=mask -o /dev/null --mask-lower-to-vector=
// DEFINE: %{avx2} = triple=x86_64-linux-gnu cpu=x86-64-v3
// RUN: %{remarks}'%{avx2}' 2>&1 | FileCheck %s --implicit-check-not='that is repeated'
// CHECK: pad for a load that is repeated 3 times or more", copy="cost 13", padded="cost 6", partial="cost 12"
// RUN: %{remarks}'%{avx2} strategy=peel' 2>&1 | not grep 'that is repeated'
// RUN: %{remarks}'triple=x86_64-linux-gnu cpu=x86-64-v4' 2>&1 | not grep 'that is repeated'

// The longest depth is past the room of the copy.
// RUN: mask-run %s --entry=apart --arg=mxk --arg=kxn --arg=mxn --compare --strategy=auto,pad,pad-mask \
// RUN:   --sizes=m=0,1,3,9 --sizes=k=0,1,512,513 --sizes=n=0,7,16,39
// RUN: mask-run %s --entry=aliased --arg=nxn --arg=nxn --arg=%%1 --compare --strategy=auto,pad --sizes=7,19

!m = memref<?x?xi16>
!row = !mask.tile<16xi16>

func.func @apart(%a: !m, %b: !m, %c: !m {mask.distinct}) {
  linalg.matmul {mask.tile_sizes = array<i64: 1, 16, 1>} ins(%a, %b : !m, !m) outs(%c : !m)
  return
}

// The stores may change what the next row loads.
func.func @aliased(%a: !m, %b: !m, %c: !m) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c16 = arith.constant 16 : index
  %n = memref.dim %b, %c1 : !m
  scf.for %j = %c0 to %n step %c16 {
    scf.for %i = %c0 to %n step %c1 {
      %first = mask.load %a[%i, %j] : !m -> !row
      %sum = scf.for %k = %c0 to %n step %c1 iter_args(%acc = %first) -> !row {
        %t = mask.load %b[%k, %j] : !m -> !row
        %next = mask.map { arith.addi } %acc, %t : !row
        scf.yield %next : !row
      }
      mask.store %sum, %c[%i, %j] : !row, !m
    }
  }
  return
}
