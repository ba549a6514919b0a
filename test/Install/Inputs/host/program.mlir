func.func @softmax(%x: tensor<?x?xf32>, %out: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %y = linalg.softmax dimension(1) ins(%x : tensor<?x?xf32>) outs(%out : tensor<?x?xf32>)
      -> tensor<?x?xf32>
  return %y : tensor<?x?xf32>
}

func.func private @printMemrefF32(tensor<*xf32> {bufferization.access = "read"})

func.func @main() {
  // CHECK: [0.0900306, 0.244728, 0.665241]
  %row = arith.constant dense<[[1.0, 2.0, 3.0]]> : tensor<1x3xf32>
  %x = tensor.cast %row : tensor<1x3xf32> to tensor<?x?xf32>
  %y = call @softmax(%x, %x) : (tensor<?x?xf32>, tensor<?x?xf32>) -> tensor<?x?xf32>
  %first = tensor.cast %y : tensor<?x?xf32> to tensor<*xf32>
  call @printMemrefF32(%first) : (tensor<*xf32>) -> ()

  // 100 - (1 + 20) - (5 * 2 + 6 * 3), and 200 - (3 + 40) - (7 * 2 + 8 * 3).
  // CHECK: [51, 119]
  %a = arith.constant dense<[[[1.0, 2.0], [3.0, 4.0]], [[5.0, 6.0], [7.0, 8.0]]]> : tensor<2x2x2xf32>
  %b = arith.constant dense<[[1.0, 10.0], [2.0, 3.0]]> : tensor<2x2xf32>
  %c = arith.constant dense<[100.0, 200.0]> : tensor<2xf32>
  %r = mask.inner_tiled %a, %b into %c kind #host.negated_dot
      indexing_maps [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>]
      : tensor<2x2x2xf32>, tensor<2x2xf32> into tensor<2xf32>
  %second = tensor.cast %r : tensor<2xf32> to tensor<*xf32>
  call @printMemrefF32(%second) : (tensor<*xf32>) -> ()
  return
}
