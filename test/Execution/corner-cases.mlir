// Small programs of kinds that random ones have shown to need care.

// DEFINE: %{run} = mask-run %s --compare --max-cases=12

// The short version of this loop never runs, so no analysis reaches its tiles.
// RUN: %{run} --entry=dead_code --arg=mx19 --arg=mx19 --options='strategy=overlap tile-sizes=2,16'
func.func @dead_code(%x: tensor<?x19xi32>, %out: tensor<?x19xi32>) -> tensor<?x19xi32> {
  %y = linalg.add ins(%x, %x : tensor<?x19xi32>, tensor<?x19xi32>)
      outs(%out : tensor<?x19xi32>) -> tensor<?x19xi32>
  return %y : tensor<?x19xi32>
}

// RUN: %{run} --entry=scan_of_rank_1 --arg=n --arg=n
func.func @scan_of_rank_1(%x: memref<?xi32>, %out: memref<?xi32>) {
  %c0 = arith.constant 0 : index
  %start = arith.constant 3 : i32
  %t = mask.load %x[%c0] : memref<?xi32> -> !mask.tile<17xi32>
  %r:2 = mask.scan { arith.subi } %t into %start over [0] : !mask.tile<17xi32>
  mask.store %r#0, %out[%c0] : !mask.tile<17xi32>, memref<?xi32>
  return
}
