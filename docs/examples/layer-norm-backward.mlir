// The gradients of y = (x - mean) * rstd * w + b. Each program takes some rows: it
// writes their part of %dx, and adds their share to %dw and %db.

!matrix = memref<?x?xf32>
!vector = memref<?xf32>
!tile = !mask.tile<16x256xf32>
!column = !mask.tile<16xf32>
!row = !mask.tile<256xf32>

func.func @layer_norm_backward(
    %dy: !matrix, %x: !matrix, %w: !vector, %mean: !vector, %rstd: !vector,
    %dx: !matrix {mask.distinct}, %dw: !vector {mask.distinct},
    %db: !vector {mask.distinct}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %width = arith.constant 256 : index
  %zero = arith.constant 0.0 : f32
  %m = memref.dim %x, %c0 : !matrix
  %n = memref.dim %x, %c1 : !matrix
  %n_i32 = arith.index_cast %n : index to i32
  %count = arith.sitofp %n_i32 : i32 to f32
  scf.forall (%i) = (0) to (%m) step (16) {
    %no_column = mask.broadcast %zero : f32 -> !column
    %no_row = mask.broadcast %zero : f32 -> !row
    %mean_column = mask.load %mean[%i] : !vector -> !column
    %rstd_column = mask.load %rstd[%i] : !vector -> !column
    %means = mask.broadcast %mean_column along [1] : !column -> !tile
    %rstds = mask.broadcast %rstd_column along [1] : !column -> !tile

    %sums:2 = scf.for %j = %c0 to %n step %width
        iter_args(%plain = %no_column, %weighted = %no_column) -> (!column, !column) {
      %xs = mask.load %x[%i, %j] : !matrix -> !tile
      %dys = mask.load %dy[%i, %j] : !matrix -> !tile
      %w_row = mask.load %w[%j] : !vector -> !row
      %ws = mask.broadcast %w_row along [0] : !row -> !tile
      %centered = mask.map { arith.subf } %xs, %means : !tile
      %normal = mask.map { arith.mulf } %centered, %rstds : !tile

      %terms = mask.map { arith.mulf } %dys, %normal : !tile
      %dw_part = mask.reduce { arith.addf } %terms into %no_row over [0] : !tile
      %db_part = mask.reduce { arith.addf } %dys into %no_row over [0] : !tile
      %old_dw = mask.atomic_store addf %dw_part, %dw[%j] : !row, !vector
      %old_db = mask.atomic_store addf %db_part, %db[%j] : !row, !vector

      %g = mask.map { arith.mulf } %dys, %ws : !tile
      %g_normal = mask.map { arith.mulf } %terms, %ws : !tile
      %a = mask.reduce { arith.addf } %g into %plain over [1] : !tile
      %b = mask.reduce { arith.addf } %g_normal into %weighted over [1] : !tile
      scf.yield %a, %b : !column, !column
    }

    %average:2 = mask.map %sums#0, %sums#1 : !column -> (!column, !column) (%a: f32, %b: f32) {
      %of_a = arith.divf %a, %count : f32
      %of_b = arith.divf %b, %count : f32
      mask.yield %of_a, %of_b : f32, f32
    }
    %offsets = mask.broadcast %average#0 along [1] : !column -> !tile
    %slopes = mask.broadcast %average#1 along [1] : !column -> !tile
    scf.for %j = %c0 to %n step %width {
      %xs = mask.load %x[%i, %j] : !matrix -> !tile
      %dys = mask.load %dy[%i, %j] : !matrix -> !tile
      %w_row = mask.load %w[%j] : !vector -> !row
      %ws = mask.broadcast %w_row along [0] : !row -> !tile
      %result = mask.map %xs, %dys, %ws, %means, %rstds, %offsets, %slopes : !tile
          (%v: f32, %d: f32, %weight: f32, %mu: f32, %r: f32, %offset: f32, %slope: f32) {
        %centered = arith.subf %v, %mu : f32
        %normal = arith.mulf %centered, %r : f32
        %tilt = arith.mulf %normal, %slope : f32
        %shared = arith.addf %tilt, %offset : f32
        %g = arith.mulf %d, %weight : f32
        %own = arith.subf %g, %shared : f32
        %scaled = arith.mulf %own, %r : f32
        mask.yield %scaled : f32
      }
      mask.store %result, %dx[%i, %j] : !tile, !matrix
    }
  }
  return
}
