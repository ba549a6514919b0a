// The second load may run only where the first assertion holds.
func.func @look_up(%ids: tensor<?xi64>, %places: tensor<4xi64>, %table: tensor<5x?xf32>) -> tensor<?x?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c5 = arith.constant 5 : index
  %m = tensor.dim %ids, %c0 : tensor<?xi64>
  %n = tensor.dim %table, %c1 : tensor<5x?xf32>
  %empty = tensor.empty(%m, %n) : tensor<?x?xf32>
  %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (i, j)>],
                       iterator_types = ["parallel", "parallel"]}
      ins(%ids : tensor<?xi64>) outs(%empty : tensor<?x?xf32>) {
  ^bb0(%id: i64, %old: f32):
    %at = arith.index_cast %id : i64 to index
    %known = arith.cmpi ult, %at, %c4 : index
    cf.assert %known, "no such id"
    %place = tensor.extract %places[%at] : tensor<4xi64>
    %row = arith.index_cast %place : i64 to index
    %exists = arith.cmpi ult, %row, %c5 : index
    cf.assert %exists, "no such row"
    %j = linalg.index 1 : index
    %v = tensor.extract %table[%row, %j] : tensor<5x?xf32>
    linalg.yield %v : f32
  } -> tensor<?x?xf32>
  return %r : tensor<?x?xf32>
}

func.func @divide_even(%x: memref<?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %twelve = arith.constant 12 : i32
  linalg.map outs(%x : memref<?xi32>) (%v: i32) {
    %i = linalg.index 0 : index
    %bit = arith.andi %i, %c1 : index
    %even = arith.cmpi eq, %bit, %c0 : index
    %r = scf.if %even -> i32 {
      %ok = arith.cmpi ne, %v, %zero : i32
      cf.assert %ok, "it divides by zero"
      %q = arith.divsi %twelve, %v : i32
      scf.yield %q : i32
    } else {
      scf.yield %v : i32
    }
    linalg.yield %r : i32
  }
  return
}

// No operand gives the check its size.
func.func @short_rows(%x: memref<?x?xf32>) {
  %c9 = arith.constant 9 : index
  linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      outs(%x : memref<?x?xf32>) {
  ^bb0(%v: f32):
    %j = linalg.index 1 : index
    %ok = arith.cmpi ult, %j, %c9 : index
    cf.assert %ok, "a row is too long"
    %r = arith.negf %v : f32
    linalg.yield %r : f32
  }
  return
}
