// c += a * b. All three loops may end in a partial tile.

!matrix = tensor<?x?xf32>
!lhs = !mask.tile<96x128xf32>
!rhs = !mask.tile<128x128xf32>
!acc = !mask.tile<96x128xf32>

func.func @matmul(%a: tensor<?x?xf32>, %b: tensor<?x?xf32>, %c: tensor<?x?xf32>)
    -> tensor<?x?xf32> attributes {llvm.emit_c_interface} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c96 = arith.constant 96 : index
  %c128 = arith.constant 128 : index
  %m = tensor.dim %a, %c0 : !matrix
  %depth = tensor.dim %a, %c1 : !matrix
  %n = tensor.dim %b, %c1 : !matrix
  %result = scf.for %i = %c0 to %m step %c96 iter_args(%rows = %c) -> !matrix {
    %done = scf.for %j = %c0 to %n step %c128 iter_args(%to = %rows) -> !matrix {
      %init = mask.load %to[%i, %j] : !matrix -> !acc
      %sum = scf.for %k = %c0 to %depth step %c128 iter_args(%acc = %init) -> !acc {
        %lhs = mask.load %a[%i, %k] : !matrix -> !lhs
        %rhs = mask.load %b[%k, %j] : !matrix -> !rhs
        %next = mask.contract %lhs, %rhs into %acc
            indexing_maps [affine_map<(i, j, k) -> (i, k)>,
                           affine_map<(i, j, k) -> (k, j)>,
                           affine_map<(i, j, k) -> (i, j)>]
            : !lhs, !rhs into !acc
        scf.yield %next : !acc
      }
      %stored = mask.store %sum, %to[%i, %j] : !acc, !matrix
      scf.yield %stored : !matrix
    }
    scf.yield %done : !matrix
  }
  return %result : !matrix
}
