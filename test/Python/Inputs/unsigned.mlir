func.func private @shift(%x: tensor<5xui32>) -> tensor<5xui32> {
  %bits = builtin.unrealized_conversion_cast %x : tensor<5xui32> to tensor<5xi32>
  %three = arith.constant dense<3> : tensor<5xi32>
  %shifted = arith.shrui %bits, %three : tensor<5xi32>
  %r = builtin.unrealized_conversion_cast %shifted : tensor<5xi32> to tensor<5xui32>
  return %r : tensor<5xui32>
}

func.func @main(%x: tensor<5xui32>) -> (tensor<5xui32>, tensor<?xf32>) {
  %shifted = call @shift(%x) : (tensor<5xui32>) -> tensor<5xui32>
  %floats = tensor.bitcast %x : tensor<5xui32> to tensor<?xf32>
  return %shifted, %floats : tensor<5xui32>, tensor<?xf32>
}
