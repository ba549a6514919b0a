// Attention within each of several sequences that lie end to end. Sequence s has
// the rows from starts[s] up to starts[s + 1]. A head has 1 to 64 elements.

!matrix = memref<?x?xf32>
!block = !mask.tile<32x64xf32>
!scores = !mask.tile<32x32xf32>
!column = !mask.tile<32xf32>

#ik = affine_map<(i, j, k) -> (i, k)>
#jk = affine_map<(i, j, k) -> (j, k)>
#kj = affine_map<(i, j, k) -> (k, j)>
#ij = affine_map<(i, j, k) -> (i, j)>

func.func @packed_attention(%q: !matrix, %k: !matrix, %v: !matrix, %starts: memref<?xindex>,
                            %out: !matrix {mask.distinct}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c32 = arith.constant 32 : index
  %c64 = arith.constant 64 : index
  %zero = arith.constant 0.0 : f32
  %minus_inf = arith.constant 0xFF800000 : f32
  %fences = memref.dim %starts, %c0 : memref<?xindex>
  %sequences = arith.subi %fences, %c1 : index
  scf.parallel (%s) = (%c0) to (%sequences) step (%c1) {
    %after = arith.addi %s, %c1 : index
    %begin = memref.load %starts[%s] : memref<?xindex>
    %end = memref.load %starts[%after] : memref<?xindex>
    %lowest = mask.broadcast %minus_inf : f32 -> !column
    %no_weight = mask.broadcast %zero : f32 -> !column
    %no_scores = mask.broadcast %zero : f32 -> !scores
    %no_output = mask.broadcast %zero : f32 -> !block
    scf.for %i = %begin to %end step %c32 {
      // These two sizes keep the sequences apart. No score needs a mask.
      %queries_left = arith.subi %end, %i : index
      %queries = mask.load %q[%i, %c0] sizes [%queries_left, %c64] : !matrix -> !block
      %final:3 = scf.for %j = %begin to %end step %c32
          iter_args(%max = %lowest, %sum = %no_weight, %acc = %no_output)
          -> (!column, !column, !block) {
        %keys_left = arith.subi %end, %j : index
        %keys = mask.load %k[%j, %c0] sizes [%keys_left, %c64] : !matrix -> !block
        %dots = mask.contract %queries, %keys into %no_scores
            indexing_maps [#ik, #jk, #ij] : !block, !block into !scores

        %new_max = mask.reduce { arith.maximumf } %dots into %max over [1] : !scores
        %shift = mask.broadcast %new_max along [1] : !column -> !scores
        %below = mask.map { arith.subf } %dots, %shift : !scores
        %weights = mask.map { math.exp } %below : !scores
        %drop = mask.map { arith.subf } %max, %new_max : !column
        %decay = mask.map { math.exp } %drop : !column
        %old_sum = mask.map { arith.mulf } %sum, %decay : !column
        %new_sum = mask.reduce { arith.addf } %weights into %old_sum over [1] : !scores

        %decays = mask.broadcast %decay along [1] : !column -> !block
        %old_acc = mask.map { arith.mulf } %acc, %decays : !block
        %values = mask.load %v[%j, %c0] : !matrix -> !block
        %new_acc = mask.contract %weights, %values into %old_acc
            indexing_maps [#ik, #kj, #ij] : !scores, !block into !block
        scf.yield %new_max, %new_sum, %new_acc : !column, !column, !block
      }
      %sums = mask.broadcast %final#1 along [1] : !column -> !block
      %mean = mask.map { arith.divf } %final#2, %sums : !block
      mask.store %mean, %out[%i, %c0] : !block, !matrix
    }
  }
  return
}
