// The kernels that run on every target. Small tiles keep the nests quick to compile.

#line = affine_map<(i) -> (i)>
#matrix = affine_map<(i, j) -> (i, j)>
#row = affine_map<(i, j) -> (i)>

// mask-run: --arg=n --arg=n --sizes=0,1,2,3,4,7,8,9,15,16,17,33,67,131,523
func.func @scale_in_place(%x: memref<?xf32>, %y: memref<?xf32>) attributes {llvm.emit_c_interface} {
  linalg.mul ins(%x, %y : memref<?xf32>, memref<?xf32>) outs(%y : memref<?xf32>)
  return
}

// mask-run: --arg=n --arg=n:positive --arg=n --sizes=0,1,2,3,4,7,8,9,15,16,17,33,67,131,523
func.func @divide_bytes(%x: memref<?xi8>, %y: memref<?xi8>, %out: memref<?xi8>)
    attributes {llvm.emit_c_interface} {
  linalg.div ins(%x, %y : memref<?xi8>, memref<?xi8>) outs(%out : memref<?xi8>)
  return
}

// mask-run: --arg=n:whole --arg=n --rtol=1e-6 --sizes=0,1,2,3,4,7,8,9,15,16,17,33,67,131,523
func.func @widen(%x: memref<?xi8>, %out: memref<?xf32>) attributes {llvm.emit_c_interface} {
  linalg.generic {indexing_maps = [#line, #line], iterator_types = ["parallel"]}
      ins(%x : memref<?xi8>) outs(%out : memref<?xf32>) {
  ^bb0(%byte: i8, %old: f32):
    %real = arith.sitofp %byte : i8 to f32
    %power = math.exp %real : f32
    linalg.yield %power : f32
  }
  return
}

// mask-run: --arg=8 --arg=n:0..8 --arg=n --sizes=0,1,2,3,4,7,8,9,15,16,17,33,67,131,523
func.func @look_up(%table: memref<?xf32>, %at: memref<?xi32>, %out: memref<?xf32>)
    attributes {llvm.emit_c_interface} {
  linalg.generic {indexing_maps = [#line, #line], iterator_types = ["parallel"]}
      ins(%at : memref<?xi32>) outs(%out : memref<?xf32>) {
  ^bb0(%number: i32, %old: f32):
    %i = arith.index_cast %number : i32 to index
    %entry = memref.load %table[%i] : memref<?xf32>
    linalg.yield %entry : f32
  }
  return
}

// mask-run: --arg=mxn --arg=m --sizes=0,1,2,3,4,7,8,9,15,16,17,33,67,131
func.func @row_minima(%x: memref<?x?xf32>, %out: memref<?xf32>) attributes {llvm.emit_c_interface} {
  linalg.generic {indexing_maps = [#matrix, #row], iterator_types = ["parallel", "reduction"],
                  mask.tile_sizes = array<i64: 2, 8>}
      ins(%x : memref<?x?xf32>) outs(%out : memref<?xf32>) {
  ^bb0(%element: f32, %least: f32):
    %less = arith.minimumf %least, %element : f32
    linalg.yield %less : f32
  }
  return
}

// mask-run: --arg=mxk --arg=kxn --arg=mxn --data=whole --sizes=0,1,2,3,4,7,8,9,15,16,17,33,67,131
func.func @matmul(%a: memref<?x?xf32>, %b: memref<?x?xf32>, %c: memref<?x?xf32>)
    attributes {llvm.emit_c_interface} {
  linalg.matmul {mask.tile_sizes = array<i64: 2, 8, 1>}
      ins(%a, %b : memref<?x?xf32>, memref<?x?xf32>) outs(%c : memref<?x?xf32>)
  return
}
