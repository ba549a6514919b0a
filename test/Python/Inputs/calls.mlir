!any = memref<?x?xf32, strided<[?, ?], offset: ?>>
!row = tensor<?xf32>

func.func @matmul(%a: !any, %b: memref<?x?xf32>, %c: memref<?x?xf32>) {
  linalg.matmul ins(%a, %b : !any, memref<?x?xf32>) outs(%c : memref<?x?xf32>)
  return
}

func.func @same(%x: !any) -> !any {
  return %x : !any
}

func.func @corner(%x: memref<3x2xf32, strided<[?, 5], offset: 3>>) -> f32 {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %r = memref.load %x[%c2, %c1] : memref<3x2xf32, strided<[?, 5], offset: 3>>
  return %r : f32
}

func.func @double(%x: !row) -> (!row, !row) {
  %r = linalg.add ins(%x, %x : !row, !row) outs(%x : !row) -> !row
  return %r, %x : !row, !row
}

func.func @store(%x: !row, %y: memref<?xf32>) {
  bufferization.materialize_in_destination %x in writable %y : (!row, memref<?xf32>) -> ()
  return
}

func.func @add_to(%x: memref<?xf32>, %y: memref<?xf32>) {
  linalg.add ins(%x, %y : memref<?xf32>, memref<?xf32>) outs(%y : memref<?xf32>)
  return
}

func.func @scalars(%a: i1, %b: i8, %c: index, %d: f16, %e: f64, %f: bf16, %g: complex<f64>)
    -> (i1, i8, index, f16, f64, bf16, complex<f64>) {
  return %a, %b, %c, %d, %e, %f, %g : i1, i8, index, f16, f64, bf16, complex<f64>
}

func.func @choose(%c: tensor<?xi1>, %x: tensor<?xbf16>, %y: tensor<?xi8>) -> tensor<?xbf16> {
  %z = arith.sitofp %y : tensor<?xi8> to tensor<?xbf16>
  %r = arith.select %c, %x, %z : tensor<?xi1>, tensor<?xbf16>
  return %r : tensor<?xbf16>
}

func.func @shake_hands(%flags: memref<2xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %old = memref.atomic_rmw assign %one, %flags[%c0] : (i32, memref<2xi32>) -> i32
  scf.while : () -> () {
    %seen = memref.atomic_rmw addi %zero, %flags[%c1] : (i32, memref<2xi32>) -> i32
    %waits = arith.cmpi eq, %seen, %zero : i32
    scf.condition(%waits)
  } do {
    scf.yield
  }
  return
}

func.func @zeros(%n: index) -> !row {
  %zero = arith.constant 0.0 : f32
  %r = tensor.splat %zero[%n] : !row
  return %r : !row
}

// It fails while it holds a workspace.
func.func @late_failure(%x: !row, %ok: i1) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = tensor.dim %x, %c0 : !row
  %last = arith.subi %n, %c1 : index
  %flipped = tensor.generate %n {
  ^bb0(%i: index):
    %j = arith.subi %last, %i : index
    %v = tensor.extract %x[%j] : !row
    tensor.yield %v : f32
  } : !row
  %sums = arith.addf %x, %flipped : !row
  %squares = arith.mulf %x, %x : !row
  %a = tensor.extract %sums[%c0] : !row
  %isNumber = arith.cmpf ord, %a, %a : f32
  %both = arith.andi %ok, %isNumber : i1
  cf.assert %both, "100% sure"
  %b = tensor.extract %squares[%c1] : !row
  %r = arith.addf %a, %b : f32
  return %r : f32
}
