!whole = tensor<?x3x?xf32>
!pairs = tensor<?x2xi32>

func.func @gather(%x: !whole, %at: !pairs) -> (tensor<?x1x3x1xf32>, tensor<?x3xf32>) {
  %kept = tensor.gather %x[%at] gather_dims([0, 2]) : (!whole, !pairs) -> tensor<?x1x3x1xf32>
  %dropped = tensor.gather %x[%at] gather_dims([0, 2]) : (!whole, !pairs) -> tensor<?x3xf32>
  return %kept, %dropped : tensor<?x1x3x1xf32>, tensor<?x3xf32>
}

func.func @scatter(%list: tensor<?x3xf32>, %x: !whole, %at: !pairs) -> !whole {
  %r = tensor.scatter %list into %x[%at] scatter_dims([0, 2]) unique : (tensor<?x3xf32>, !whole, !pairs) -> !whole
  return %r : !whole
}

func.func @scatter_elements(%list: tensor<?xf32>, %x: tensor<?x?xf32>, %at: !pairs) -> tensor<?x?xf32> {
  %r = tensor.scatter %list into %x[%at] scatter_dims([0, 1]) unique
      : (tensor<?xf32>, tensor<?x?xf32>, !pairs) -> tensor<?x?xf32>
  return %r : tensor<?x?xf32>
}
