// What the race on a GPU adds to ../kernels.mlir.

#all = affine_map<(i, j) -> (i, j)>
#row = affine_map<(i, j) -> (i)>
#column = affine_map<(i, j) -> (j)>

func.func @layer_norm(%a: tensor<?x?xf32>, %scale: tensor<?xf32>, %shift: tensor<?xf32>, %c: tensor<?x?xf32>)
    -> tensor<?x?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %epsilon = arith.constant 1.0e-5 : f32
  %rows = tensor.dim %a, %c0 : tensor<?x?xf32>
  %columns = tensor.dim %a, %c1 : tensor<?x?xf32>
  %integer = arith.index_cast %columns : index to i64
  %count = arith.sitofp %integer : i64 to f32
  %empty = tensor.empty(%rows) : tensor<?xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : tensor<?xf32>) -> tensor<?xf32>
  %sums = linalg.reduce { arith.addf } ins(%a : tensor<?x?xf32>) outs(%zeros : tensor<?xf32>) dimensions = [1]
  %squares = linalg.generic {indexing_maps = [#all, #row, #row], iterator_types = ["parallel", "reduction"]}
      ins(%a, %sums : tensor<?x?xf32>, tensor<?xf32>) outs(%zeros : tensor<?xf32>) {
  ^bb0(%x: f32, %sum: f32, %total: f32):
    %mean = arith.divf %sum, %count : f32
    %centered = arith.subf %x, %mean : f32
    %square = arith.mulf %centered, %centered : f32
    %next = arith.addf %total, %square : f32
    linalg.yield %next : f32
  } -> tensor<?xf32>
  %result = linalg.generic {indexing_maps = [#all, #row, #row, #column, #column, #all],
                            iterator_types = ["parallel", "parallel"]}
      ins(%a, %sums, %squares, %scale, %shift : tensor<?x?xf32>, tensor<?xf32>, tensor<?xf32>, tensor<?xf32>, tensor<?xf32>)
      outs(%c : tensor<?x?xf32>) {
  ^bb0(%x: f32, %sum: f32, %total: f32, %factor: f32, %term: f32, %old: f32):
    %mean = arith.divf %sum, %count : f32
    %variance = arith.divf %total, %count : f32
    %safe = arith.addf %variance, %epsilon : f32
    %inverse = math.rsqrt %safe : f32
    %centered = arith.subf %x, %mean : f32
    %normal = arith.mulf %centered, %inverse : f32
    %scaled = arith.mulf %normal, %factor : f32
    %shifted = arith.addf %scaled, %term : f32
    linalg.yield %shifted : f32
  } -> tensor<?x?xf32>
  return %result : tensor<?x?xf32>
}

func.func @matmul_f16(%a: memref<?x?xf16>, %b: memref<?x?xf16>, %c: memref<?x?xf32> {mask.distinct}) {
  %zero = arith.constant 0.0 : f32
  linalg.fill ins(%zero : f32) outs(%c : memref<?x?xf32>)
  linalg.matmul ins(%a, %b : memref<?x?xf16>, memref<?x?xf16>) outs(%c : memref<?x?xf32>)
  return
}

// Heads of 64 halves, as in a small transformer.
!heads = tensor<?x?x64xf16>
!scores = tensor<?x?x?xf32>
#score = affine_map<(b, i, j) -> (b, i, j)>
func.func @attention(%q: !heads, %k: !heads, %v: !heads, %c: tensor<?x?x64xf32>) -> tensor<?x?x64xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %scale = arith.constant 0.125 : f32
  %b = tensor.dim %q, %c0 : !heads
  %m = tensor.dim %q, %c1 : !heads
  %n = tensor.dim %k, %c1 : !heads
  %empty = tensor.empty(%b, %m, %n) : !scores
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : !scores) -> !scores
  %products = linalg.batch_matmul
      indexing_maps = [affine_map<(b, i, j, d) -> (b, i, d)>, affine_map<(b, i, j, d) -> (b, j, d)>,
                       affine_map<(b, i, j, d) -> (b, i, j)>]
      ins(%q, %k : !heads, !heads) outs(%zeros : !scores) -> !scores
  %scores = linalg.generic {indexing_maps = [#score, #score], iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%products : !scores) outs(%empty : !scores) {
  ^bb0(%x: f32, %old: f32):
    %scaled = arith.mulf %x, %scale : f32
    linalg.yield %scaled : f32
  } -> !scores
  %weights = linalg.softmax dimension(2) ins(%scores : !scores) outs(%empty : !scores) -> !scores
  %room = tensor.empty(%b, %m, %n) : tensor<?x?x?xf16>
  %halves = linalg.copy ins(%weights : !scores) outs(%room : tensor<?x?x?xf16>) -> tensor<?x?x?xf16>
  %start = linalg.fill ins(%zero : f32) outs(%c : tensor<?x?x64xf32>) -> tensor<?x?x64xf32>
  %result = linalg.batch_matmul ins(%halves, %v : tensor<?x?x?xf16>, !heads)
      outs(%start : tensor<?x?x64xf32>) -> tensor<?x?x64xf32>
  return %result : tensor<?x?x64xf32>
}
