// The softmax of each row, for rows of any length. The exponentials of the first
// tile of a row are kept; those of a longer row's other tiles are computed twice,
// under the strategy with the smallest code.

!matrix = tensor<?x?xf32>
// Rows that are a power of two apart would compete for the same cache sets.
!tile = !mask.tile<4x1040xf32>
!column = !mask.tile<4xf32>

func.func @softmax(%x: tensor<?x?xf32>, %out: tensor<?x?xf32>) -> tensor<?x?xf32>
    attributes {llvm.emit_c_interface} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %height = arith.constant 4 : index
  %width = arith.constant 1040 : index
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

    %head = mask.load %x[%i, %c0] : !matrix -> !tile
    %head_below = mask.map { arith.subf } %head, %shift : !tile
    %head_exp = mask.map { math.exp } %head_below : !tile
    %head_sum = mask.reduce { arith.addf } %head_exp into %zeros over [1] : !tile
    %sum = scf.for %j = %width to %n step %width iter_args(%acc = %head_sum) -> !column {
      %t = mask.load %x[%i, %j] : !matrix -> !tile
      %below = mask.map { arith.subf } %t, %shift : !tile
      %e = mask.map { math.exp } %below : !tile
      %r = mask.reduce { arith.addf } %e into %acc over [1] {mask.strategy = "mask"} : !tile
      scf.yield %r : !column
    }
    %inverse = mask.map { arith.divf } %ones, %sum : !column
    %scale = mask.broadcast %inverse along [1] : !column -> !tile

    %head_share = mask.map { arith.mulf } %head_exp, %scale : !tile
    %begun = mask.store %head_share, %y[%i, %c0] : !tile, !matrix
    %done = scf.for %j = %width to %n step %width iter_args(%to = %begun) -> !matrix {
      %t = mask.load %x[%i, %j] : !matrix -> !tile
      %below = mask.map { arith.subf } %t, %shift : !tile
      %e = mask.map { math.exp } %below : !tile
      %share = mask.map { arith.mulf } %e, %scale : !tile
      %stored = mask.store %share, %to[%i, %j] {mask.strategy = "mask"} : !tile, !matrix
      scf.yield %stored : !matrix
    }
    scf.yield %done : !matrix
  }
  return %result : !matrix
}
