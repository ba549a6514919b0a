// y += a * x, for any length.
func.func @axpy(%a: f32, %x: memref<?xf32>, %y: memref<?xf32>) attributes {llvm.emit_c_interface} {
  linalg.map ins(%x : memref<?xf32>) outs(%y : memref<?xf32>) (%xi: f32, %yi: f32) {
    %r = math.fma %a, %xi, %yi : f32
    linalg.yield %r : f32
  }
  return
}
