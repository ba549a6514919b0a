// out = the even elements of x, as a language of offsets and masks says it.

!vector = memref<?xf32>
!tile = !mask.tile<1024xf32>
!offsets = !mask.tile<1024xi32>
!flags = !mask.tile<1024xi1>

func.func @evens(%x: !vector, %out: !vector {mask.distinct}) {
  %c0 = arith.constant 0 : index
  %block = arith.constant 1024 : index
  %n = memref.dim %out, %c0 : !vector
  %n_i32 = arith.index_cast %n : index to i32
  %programs = arith.ceildivsi %n, %block : index
  scf.forall (%program) in (%programs) {
    %start = arith.muli %program, %block : index
    %start_i32 = arith.index_cast %start : index to i32
    %lanes = mask.iota along 0 : !offsets
    %to, %from, %inside = mask.map %lanes : !offsets -> (!offsets, !offsets, !flags) (%lane: i32) {
      %offset = arith.addi %start_i32, %lane : i32
      %twice = arith.addi %offset, %offset : i32
      %below = arith.cmpi slt, %offset, %n_i32 : i32
      mask.yield %offset, %twice, %below : i32, i32, i1
    }
    %t = mask.gather %x[%from] where %inside : !vector[!offsets] -> !tile
    mask.scatter %t, %out[%to] where %inside : !tile, !vector[!offsets]
  }
  return
}
