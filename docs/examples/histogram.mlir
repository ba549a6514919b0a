// Adds to each of the 256 bins how often its number is among the bytes.

!bytes = !mask.tile<4096xi8>
!counts = !mask.tile<4096xi32>

func.func @histogram(%x: memref<?xi8>, %bins: memref<256xi32> {mask.distinct}) {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1 : i32
  %n = memref.dim %x, %c0 : memref<?xi8>
  scf.forall (%i) = (0) to (%n) step (4096) {
    %bytes = mask.load %x[%i] : memref<?xi8> -> !bytes
    // Indices are signed.
    %which = mask.map { arith.extui } %bytes : !bytes -> !counts
    %ones = mask.broadcast %one : i32 -> !counts
    %old = mask.atomic_scatter addi %ones, %bins[%which]
        : !counts, memref<256xi32>[!counts]
  }
  return
}
