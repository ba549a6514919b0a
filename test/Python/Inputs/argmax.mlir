#all = affine_map<(i, j) -> (i, j)>
#row = affine_map<(i, j) -> (i)>

func.func @argmax(%x: tensor<6x?xf32>) -> (tensor<6xf32>, tensor<6xi64>) {
  %low = arith.constant dense<0xFF800000> : tensor<6xf32>
  %zeros = arith.constant dense<0> : tensor<6xi64>
  %r:2 = linalg.generic {indexing_maps = [#all, #row, #row], iterator_types = ["parallel", "reduction"]}
      ins(%x : tensor<6x?xf32>) outs(%low, %zeros : tensor<6xf32>, tensor<6xi64>) {
  ^bb0(%v: f32, %best: f32, %at: i64):
    %j = linalg.index 1 : index
    %here = arith.index_cast %j : index to i64
    %max = arith.maximumf %v, %best : f32
    %wins = arith.cmpf ogt, %v, %best : f32
    %place = arith.select %wins, %here, %at : i64
    linalg.yield %max, %place : f32, i64
  } -> (tensor<6xf32>, tensor<6xi64>)
  return %r#0, %r#1 : tensor<6xf32>, tensor<6xi64>
}

func.func @argmin(%x: tensor<131xi32>) -> tensor<i64> {
  %high = arith.constant dense<2147483647> : tensor<i32>
  %zero = arith.constant dense<0> : tensor<i64>
  %r:2 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> ()>, affine_map<(i) -> ()>],
                         iterator_types = ["reduction"]}
      ins(%x : tensor<131xi32>) outs(%high, %zero : tensor<i32>, tensor<i64>) {
  ^bb0(%v: i32, %best: i32, %at: i64):
    %i = linalg.index 0 : index
    %here = arith.index_cast %i : index to i64
    %min = arith.minsi %v, %best : i32
    %wins = arith.cmpi slt, %v, %best : i32
    %place = arith.select %wins, %here, %at : i64
    linalg.yield %min, %place : i32, i64
  } -> (tensor<i32>, tensor<i64>)
  return %r#1 : tensor<i64>
}
