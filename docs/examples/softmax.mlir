// The softmax of each row, for rows of any length. The exponentials wait in the
// result until their sum is known.

!matrix = tensor<?x?xf32>
!tile = !mask.tile<4x1024xf32>
!column = !mask.tile<4xf32>

func.func @softmax(%x: tensor<?x?xf32>, %out: tensor<?x?xf32>) -> tensor<?x?xf32>
    attributes {llvm.emit_c_interface} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %height = arith.constant 4 : index
  %width = arith.constant 1024 : index
  %zero = arith.constant 0.0 : f32
  %one = arith.constant 1.0 : f32
  %minus_inf = arith.constant 0xFF800000 : f32
  %m = tensor.dim %x, %c0 : !matrix
  %n = tensor.dim %x, %c1 : !matrix
  %zeros = mask.broadcast %zero : f32 -> !column
  %ones = mask.broadcast %one : f32 -> !column
  %lowest = mask.broadcast %minus_inf : f32 -> !column

  %result = scf.for %i = %c0 to %m step %height iter_args(%y = %out) -> !matrix {
    %max = scf.for %j = %c0 to %n step %width iter_args(%acc = %lowest) -> !column {
      %t = mask.load %x[%i, %j] : !matrix -> !tile
      %r = mask.reduce { arith.maximumf } %t into %acc over [1] : !tile
      scf.yield %r : !column
    }
    %shift = mask.broadcast %max along [1] : !column -> !tile

    %exps, %sum = scf.for %j = %c0 to %n step %width
        iter_args(%to = %y, %acc = %zeros) -> (!matrix, !column) {
      %t = mask.load %x[%i, %j] : !matrix -> !tile
      %below = mask.map { arith.subf } %t, %shift : !tile
      %e = mask.map { math.exp } %below : !tile
      %stored = mask.store %e, %to[%i, %j] : !tile, !matrix
      %r = mask.reduce { arith.addf } %e into %acc over [1] : !tile
      scf.yield %stored, %r : !matrix, !column
    }
    %inverse = mask.map { arith.divf } %ones, %sum : !column
    %scale = mask.broadcast %inverse along [1] : !column -> !tile

    %done = scf.for %j = %c0 to %n step %width iter_args(%to = %exps) -> !matrix {
      %e = mask.load %to[%i, %j] : !matrix -> !tile
      %share = mask.map { arith.mulf } %e, %scale : !tile
      %stored = mask.store %share, %to[%i, %j] : !tile, !matrix
      scf.yield %stored : !matrix
    }
    scf.yield %done : !matrix
  }
  return %result : !matrix
}
