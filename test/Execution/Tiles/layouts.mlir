// Large tiles on static, empty and strided memrefs, and with other elements.

// DEFINE: %{run} = mask-run %s --compare --strategy=mask --max-cases=30
// RUN: %{run} --entry=always_empty --arg=mx1xn --arg=5x700 --sizes=0,3,70
// RUN: %{run} --entry=past_the_end --arg=5x700 --arg=0x700
// RUN: %{run} --entry=strided --arg=mxn --arg=mxn --arg=i --sizes=-1,0,3,70
// RUN: %{run} --entry=strided --arg=mxn --arg=%%0 --arg=i --sizes=-1,0,3,70
// RUN: %{run} --entry=elements --arg=n:whole --arg=n --arg=n --sizes=0,5,999,1001
// RUN: %{run} --entry=vectors --arg=n --sizes=0,5,600

!tile = !mask.tile<7x640xi8>

func.func @always_empty(%x: memref<?x1x?xi8>, %out: memref<5x700xi8>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %t = mask.load %x[%c0, %c1, %c0] : memref<?x1x?xi8> -> !mask.tile<7x7x640xi8>
  %init = mask.load %out[%c0, %c1] : memref<5x700xi8> -> !tile
  %sum = mask.reduce { arith.subi } %t into %init over [1] : !mask.tile<7x7x640xi8>
  mask.store %sum, %out[%c0, %c0] : !tile, memref<5x700xi8>
  return
}

func.func @past_the_end(%x: memref<5x700xi8>, %none: memref<0x700xi8>) {
  %c0 = arith.constant 0 : index
  %c9 = arith.constant 9 : index
  %one = arith.constant 1 : i8
  %below = mask.load %x[%c9, %c0] : memref<5x700xi8> -> !tile
  %empty = mask.load %none[%c0, %c0] : memref<0x700xi8> -> !tile
  %sum = mask.map { arith.addi } %below, %empty : !tile
  mask.store %sum, %none[%c0, %c9] : !tile, memref<0x700xi8>
  %full = mask.pad %sum with %one : !tile
  mask.store %full, %x[%c0, %c9] : !tile, memref<5x700xi8>
  return
}

!gaps = memref<?x?xf64, strided<[?, ?], offset: ?>>

func.func @strided(%x: !gaps, %out: !gaps, %i: index) {
  %c0 = arith.constant 0 : index
  %t = mask.load %x[%c0, %i] : !gaps -> !mask.tile<64x64xf64>
  %r = mask.transpose %t by [1, 0] : !mask.tile<64x64xf64> -> !mask.tile<64x64xf64>
  %sum = mask.map { arith.addf } %t, %r : !mask.tile<64x64xf64>
  mask.store %sum, %out[%c0, %c0] : !mask.tile<64x64xf64>, !gaps
  return
}

func.func @elements(%x: memref<?xf16>, %flags: memref<?xi1>, %out: memref<?xi1>) -> f32 {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f32
  %m = mask.load %flags[%c0] : memref<?xi1> -> !mask.tile<1000xi1>
  %t = mask.load %x[%c0] where %m : memref<?xf16> -> !mask.tile<1000xf16>
  mask.store %m, %out[%c0] : !mask.tile<1000xi1>, memref<?xi1>
  %dot = mask.contract %t, %t into %zero
      indexing_maps [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>]
      : !mask.tile<1000xf16>, !mask.tile<1000xf16> into f32
  return %dot : f32
}

func.func @vectors(%x: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = arith.constant 1.0 : f32
  %t = mask.load %x[%c1] : memref<?xf32> -> !mask.tile<528xf32>
  %negated = mask.map { arith.negf } %t : !mask.tile<528xf32>
  %v = mask.to_vector %negated with %one : !mask.tile<528xf32>
  %twice = arith.addf %v, %v : vector<528xf32>
  %back = mask.from_vector %twice : !mask.tile<528xf32>
  mask.store %back, %x[%c0] : !mask.tile<528xf32>, memref<?xf32>
  return
}
