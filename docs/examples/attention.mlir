// out += softmax(q * transpose(k) / 8) * values, in one pass over the keys. Each
// query keeps a running maximum and sum, so only one tile of scores exists at a
// time. Head sizes and the number of keys are arbitrary.

!matrix = tensor<?x?xf32>
!queries = !mask.tile<48x128xf32>
!keys = !mask.tile<64x128xf32>
!scores = !mask.tile<48x64xf32>
!column = !mask.tile<48xf32>

#ik = affine_map<(i, j, k) -> (i, k)>
#jk = affine_map<(i, j, k) -> (j, k)>
#kj = affine_map<(i, j, k) -> (k, j)>
#ij = affine_map<(i, j, k) -> (i, j)>

func.func @attention(%q: tensor<?x?xf32>, %k: tensor<?x?xf32>,
                     %values: tensor<?x?xf32>, %out: tensor<?x?xf32>)
    -> tensor<?x?xf32> attributes {llvm.emit_c_interface} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c48 = arith.constant 48 : index
  %c64 = arith.constant 64 : index
  %c128 = arith.constant 128 : index
  %zero = arith.constant 0.0 : f32
  %scale = arith.constant 0.125 : f32
  %minus_inf = arith.constant 0xFF800000 : f32
  %m = tensor.dim %q, %c0 : !matrix
  %depth = tensor.dim %q, %c1 : !matrix
  %n = tensor.dim %k, %c0 : !matrix
  %width = tensor.dim %values, %c1 : !matrix
  %lowest = mask.broadcast %minus_inf : f32 -> !column
  %no_weight = mask.broadcast %zero : f32 -> !column
  %no_scores = mask.broadcast %zero : f32 -> !scores
  %no_output = mask.broadcast %zero : f32 -> !queries

  // Without keys there is nothing to add, and no sum to divide by.
  %has_keys = arith.cmpi sgt, %n, %c0 : index
  %rows = arith.select %has_keys, %m, %c0 : index
  %result = scf.for %i = %c0 to %rows step %c48 iter_args(%y = %out) -> !matrix {
    %done = scf.for %e = %c0 to %width step %c128 iter_args(%to = %y) -> !matrix {
      %final:3 = scf.for %j = %c0 to %n step %c64
          iter_args(%max = %lowest, %sum = %no_weight, %acc = %no_output)
          -> (!column, !column, !queries) {
        // With a head size of 0 no load cuts the scores, so cut them here.
        %keys_left = arith.subi %n, %j : index
        %rows_left = arith.subi %m, %i : index
        %start = mask.narrow %no_scores to [%rows_left, %keys_left] : !scores
        %dots = scf.for %d = %c0 to %depth step %c128 iter_args(%s = %start) -> !scores {
          %q_part = mask.load %q[%i, %d] : !matrix -> !queries
          %k_part = mask.load %k[%j, %d] : !matrix -> !keys
          %next = mask.contract %q_part, %k_part into %s
              indexing_maps [#ik, #jk, #ij] : !queries, !keys into !scores
          scf.yield %next : !scores
        }

        %new_max = mask.reduce { arith.maximumf } %dots into %max over [1] : !scores
        %shift = mask.broadcast %new_max along [1] : !column -> !scores
        %weights = mask.map %dots, %shift : !scores (%dot: f32, %top: f32) {
          %below = arith.subf %dot, %top : f32
          %scaled = arith.mulf %below, %scale : f32
          %weight = math.exp %scaled : f32
          mask.yield %weight : f32
        }

        // What was summed under the old maximum shrinks by this factor.
        %decay = mask.map %max, %new_max : !column (%old: f32, %top: f32) {
          %below = arith.subf %old, %top : f32
          %scaled = arith.mulf %below, %scale : f32
          %factor = math.exp %scaled : f32
          mask.yield %factor : f32
        }
        %old_sum = mask.map { arith.mulf } %sum, %decay : !column
        %new_sum = mask.reduce { arith.addf } %weights into %old_sum over [1] : !scores
        %decays = mask.broadcast %decay along [1] : !column -> !queries
        %old_acc = mask.map { arith.mulf } %acc, %decays : !queries
        %v = mask.load %values[%j, %e] : !matrix -> !keys
        %new_acc = mask.contract %weights, %v into %old_acc
            indexing_maps [#ik, #kj, #ij] : !scores, !keys into !queries
        scf.yield %new_max, %new_sum, %new_acc : !column, !column, !queries
      }

      %sums = mask.broadcast %final#1 along [1] : !column -> !queries
      %mean = mask.map { arith.divf } %final#2, %sums : !queries
      %before = mask.load %to[%i, %e] : !matrix -> !queries
      %after = mask.map { arith.addf } %before, %mean : !queries
      %stored = mask.store %after, %to[%i, %e] : !queries, !matrix
      scf.yield %stored : !matrix
    }
    scf.yield %done : !matrix
  }
  return %result : !matrix
}
