// c += a * b for a small result and a long sum. Each program takes a part of the
// sum, so that there is work for many threads.

!matrix = memref<?x?xf32>
!lhs = !mask.tile<32x64xf32>
!rhs = !mask.tile<64x32xf32>
!acc = !mask.tile<32x32xf32>

func.func @split_k(%a: !matrix, %b: !matrix, %c: !matrix {mask.distinct}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %step = arith.constant 64 : index
  %share = arith.constant 1024 : index
  %zero = arith.constant 0.0 : f32
  %m = memref.dim %a, %c0 : !matrix
  %depth = memref.dim %a, %c1 : !matrix
  %n = memref.dim %b, %c1 : !matrix
  scf.forall (%i, %j, %first) = (0, 0, 0) to (%m, %n, %depth) step (32, 32, 1024) {
    %next = arith.addi %first, %share : index
    %end = arith.minsi %next, %depth : index
    %zeros = mask.broadcast %zero : f32 -> !acc
    %part = scf.for %k = %first to %end step %step iter_args(%acc = %zeros) -> !acc {
      %lhs = mask.load %a[%i, %k] : !matrix -> !lhs
      %rhs = mask.load %b[%k, %j] : !matrix -> !rhs
      %sum = mask.contract %lhs, %rhs into %acc
          indexing_maps [affine_map<(i, j, k) -> (i, k)>,
                         affine_map<(i, j, k) -> (k, j)>,
                         affine_map<(i, j, k) -> (i, j)>]
          : !lhs, !rhs into !acc
      scf.yield %sum : !acc
    }
    %old = mask.atomic_store addf %part, %c[%i, %j] : !acc, !matrix
  }
  return
}
