!op = !transform.any_op

module attributes {transform.with_named_sequence} {
  transform.named_sequence @fuse_and_vectorize(%root: !op {transform.readonly}) {
    %matmul = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %square = transform.structured.match ops{["linalg.square"]} in %root : (!op) -> !op
    %tiled, %loop = transform.structured.tile_using_for %square tile_sizes [32, 0]
        : (!op) -> (!op, !op)
    %fused, %outer = transform.structured.fuse_into_containing_op %matmul into %loop
        : (!op, !op) -> (!op, !op)
    transform.mask.set_strategy %fused ["peel", "mask", "auto"] : !op
    transform.mask.vectorize %fused tile_sizes [4, 16, 0] : !op
    transform.mask.vectorize %tiled : !op
    transform.yield
  }

  transform.named_sequence @lower(%root: !op {transform.consumed}) {
    %matmul = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    transform.mask.set_strategy %matmul ["mask"] : !op
    transform.mask.vectorize %matmul tile_sizes [2, 8, 1] : !op
    %lowered = transform.apply_registered_pass "mask-lower-to-llvm"
        with options = {triple = "x86_64-linux-gnu", cpu = "haswell"} to %root : (!op) -> !op
    transform.yield
  }
}
