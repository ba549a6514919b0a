// Small programs of kinds that random ones have shown to need care.

// DEFINE: %{run} = mask-run %s --compare --max-cases=12

// The short version of this loop never runs, so no analysis reaches its tiles.
// RUN: %{run} --entry=dead_code --arg=mx19 --arg=mx19 --options='strategy=overlap tile-sizes=2,16'
func.func @dead_code(%x: tensor<?x19xi32>, %out: tensor<?x19xi32>) -> tensor<?x19xi32> {
  %y = linalg.add ins(%x, %x : tensor<?x19xi32>, tensor<?x19xi32>)
      outs(%out : tensor<?x19xi32>) -> tensor<?x19xi32>
  return %y : tensor<?x19xi32>
}
