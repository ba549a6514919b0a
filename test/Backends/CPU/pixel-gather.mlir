// RUN: mask-opt %s --mask-lower-to-vector='triple=x86_64-linux-gnu cpu=x86-64-v3' | FileCheck %s

// The indices of eight pixels are one vector, and the channels of each are one load.
// CHECK-LABEL: @look_up
// CHECK: arith.fptosi {{.*}} : vector<8xf32> to vector<8xi32>
// CHECK-COUNT-8: vector.load {{.*}} vector<4xf32>
func.func @look_up(%table: memref<?x4xf32>, %places: memref<8xf32>, %out: memref<8x4xf32> {mask.distinct}) {
  linalg.generic {
      indexing_maps = [affine_map<(i, c) -> (i)>, affine_map<(i, c) -> (i, c)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%places : memref<8xf32>) outs(%out : memref<8x4xf32>) {
  ^bb0(%place: f32, %old: f32):
    %square = arith.mulf %place, %place : f32
    %sum = arith.addf %square, %place : f32
    %floor = math.floor %sum : f32
    %whole = arith.fptosi %floor : f32 to i32
    %row = arith.index_cast %whole : i32 to index
    %c = linalg.index 1 : index
    %value = memref.load %table[%row, %c] : memref<?x4xf32>
    linalg.yield %value : f32
  }
  return
}
