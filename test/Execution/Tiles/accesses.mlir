// Loads, stores, gathers and scatters, on register tiles and on large ones, at
// any offsets, and with all arguments in the same memory.

// DEFINE: %{entries} = --entry=shifted_load,shifted_store,in_place,sizes,rows_and_columns,masked_load,masked_store,row_mask,mask_keeps_in_bounds,write_between,write_in_loop,store_then_load,update_in_loop,gather,scatter
// DEFINE: %{run} = mask-run %{entries} --compare --strategy=mask --max-cases=80 \
// DEFINE:   --sizes=m=0,1,3,12,30 --sizes=n=0,1,17,20,600,700 \
// DEFINE:   --sizes=i=-40,-2,0,1,2 --sizes=j=-900,-3,0,1,5,900
// DEFINE: %{offsets} = --arg=i --arg=j
// RUN: sed 's/3x/15x/g; s/20x/600x/g' %s > %t.large.mlir
// RUN: %{run} %s --strategy=auto --arg=mxn --arg=m+1xn+2 --arg=m+2xn+1 %{offsets}
// RUN: %{run} %t.large.mlir --arg=mxn --arg=m+1xn+2 --arg=m+2xn+1 %{offsets}
// RUN: %{run} %t.large.mlir --arg=mxn --arg=%%0 --arg=%%0 %{offsets}
// RUN: mask-run --entry=shifted_load,shifted_store,sizes,rows_and_columns --compare --strategy=mask \
// RUN:   %t.large.mlir --arg=5x33 --arg=5x33 --arg=5x33 %{offsets} \
// RUN:   --sizes=0,-1,2147483648,2251799813685248,-9223372036854775807,9223372036854775807

!mem = memref<?x?xi32>
!tile = !mask.tile<3x20xi32>
!bits = !mask.tile<3x20xi1>
!row = !mask.tile<20xi32>
!column = !mask.tile<3xi32>

func.func @shifted_load(%x: !mem, %y: !mem, %out: !mem, %i: index, %j: index) {
  %c0 = arith.constant 0 : index
  %k7 = arith.constant 7 : i32
  %t = mask.load %x[%i, %j] else %k7 : !mem -> !tile
  mask.store %t, %out[%c0, %c0] : !tile, !mem
  return
}

func.func @shifted_store(%x: !mem, %y: !mem, %out: !mem, %i: index, %j: index) {
  %c0 = arith.constant 0 : index
  %t = mask.load %y[%c0, %c0] : !mem -> !tile
  mask.store %t, %out[%i, %j] : !tile, !mem
  return
}

func.func @in_place(%x: !mem, %y: !mem, %out: !mem, %i: index, %j: index) {
  %t = mask.load %x[%i, %j] : !mem -> !tile
  %u = mask.load %y[%i, %j] : !mem -> !tile
  %s = mask.map { arith.addi } %t, %u : !tile
  mask.store %s, %out[%i, %j] : !tile, !mem
  return
}

func.func @sizes(%x: !mem, %y: !mem, %out: !mem, %i: index, %j: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c5 = arith.constant 5 : index
  %t = mask.load %x[%c0, %c1] sizes [%c2, %j] : !mem -> !tile
  mask.store %t, %out[%c1, %c0] sizes [%i, %c5] : !tile, !mem
  return
}

func.func @rows_and_columns(%x: !mem, %y: !mem, %out: !mem, %i: index, %j: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %k7 = arith.constant 7 : i32
  %row = mask.load %x[%i, %j] else %k7 : !mem -> !row
  mask.store %row, %out[%i, %c0] : !row, !mem
  %down = mask.load %y[%c0, %j] dims [0] : !mem -> !row
  mask.store %down, %out[%i, %c1] dims [0] : !row, !mem
  return
}

func.func @masked_load(%x: !mem, %y: !mem, %out: !mem, %i: index, %j: index) {
  %c0 = arith.constant 0 : index
  %k0 = arith.constant 0 : i32
  %k7 = arith.constant 7 : i32
  %u = mask.load %y[%c0, %c0] : !mem -> !tile
  %m = mask.map %u : !tile -> !bits (%v: i32) {
    %positive = arith.cmpi sgt, %v, %k0 : i32
    mask.yield %positive : i1
  }
  %t = mask.load %x[%i, %j] where %m else %k7 : !mem -> !tile
  mask.store %t, %out[%c0, %c0] : !tile, !mem
  return
}

func.func @masked_store(%x: !mem, %y: !mem, %out: !mem, %i: index, %j: index) {
  %c0 = arith.constant 0 : index
  %k0 = arith.constant 0 : i32
  %u = mask.load %y[%c0, %c0] : !mem -> !tile
  %m = mask.map %u : !tile -> !bits (%v: i32) {
    %positive = arith.cmpi sgt, %v, %k0 : i32
    mask.yield %positive : i1
  }
  %t = mask.load %x[%c0, %c0] : !mem -> !tile
  mask.store %t, %out[%i, %j] where %m : !tile, !mem
  return
}

func.func @row_mask(%x: !mem, %y: !mem, %out: !mem, %i: index, %j: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %k0 = arith.constant 0 : i32
  %k7 = arith.constant 7 : i32
  %u = mask.load %y[%c0, %c0] dims [0] : !mem -> !column
  %m = mask.map %u : !column -> !mask.tile<3xi1> (%v: i32) {
    %positive = arith.cmpi sgt, %v, %k0 : i32
    mask.yield %positive : i1
  }
  %t = mask.load %x[%i, %j] where %m mask_dims [0] else %k7 : !mem -> !tile
  mask.store %t, %out[%c0, %c0] : !tile, !mem
  mask.store %t, %out[%c1, %j] where %m mask_dims [0] : !tile, !mem
  return
}

// The lanes that the mask switches off lie outside, and are valid all the same.
func.func @mask_keeps_in_bounds(%x: !mem, %y: !mem, %out: !mem, %i: index, %j: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %k7 = arith.constant 7 : i32
  %rows = memref.dim %x, %c0 : !mem
  %n = memref.dim %x, %c1 : !mem
  %lanes = mask.iota along 0 : !mask.tile<20xindex>
  %m = mask.map %lanes : !mask.tile<20xindex> -> !mask.tile<20xi1> (%lane: index) {
    %at = arith.addi %lane, %j : index
    %inside = arith.cmpi ult, %at, %n : index
    mask.yield %inside : i1
  }
  %far = arith.constant 1000 : index
  %t = mask.load %x[%c0, %j] sizes [%rows, %far] where %m mask_dims [1] else %k7 in_bounds
      : !mem -> !tile
  mask.store %t, %out[%c0, %c0] : !tile, !mem
  return
}

// The load keeps the values from before the first store.
func.func @write_between(%x: !mem, %y: !mem, %out: !mem, %i: index, %j: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %t = mask.load %x[%i, %j] : !mem -> !tile
  %u = mask.load %y[%c0, %c0] : !mem -> !tile
  mask.store %u, %x[%c0, %c1] : !tile, !mem
  mask.store %t, %out[%c0, %c0] : !tile, !mem
  return
}

func.func @write_in_loop(%x: !mem, %y: !mem, %out: !mem, %i: index, %j: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %t = mask.load %x[%i, %j] : !mem -> !tile
  scf.for %k = %c0 to %c3 step %c1 {
    mask.store %t, %out[%k, %k] : !tile, !mem
  }
  return
}

func.func @store_then_load(%x: !mem, %y: !mem, %out: !mem, %i: index, %j: index) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %k0 = arith.constant 0 : i32
  %u = mask.load %y[%c0, %c0] : !mem -> !tile
  %m = mask.map %u : !tile -> !bits (%v: i32) {
    %positive = arith.cmpi sgt, %v, %k0 : i32
    mask.yield %positive : i1
  }
  mask.store %u, %x[%c0, %c0] sizes [%c2, %j] where %m : !tile, !mem
  %t = mask.load %x[%c0, %c0] : !mem -> !tile
  mask.store %t, %out[%c0, %c0] : !tile, !mem
  return
}

func.func @update_in_loop(%x: !mem, %y: !mem, %out: !mem, %i: index, %j: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %u = mask.load %y[%c0, %c0] sizes [%c2, %j] : !mem -> !tile
  scf.for %k = %c0 to %i step %c1 {
    %t = mask.load %out[%c0, %c0] : !mem -> !tile
    %s = mask.map { arith.addi } %t, %u : !tile
    mask.store %s, %out[%c0, %c0] : !tile, !mem
  }
  return
}

func.func @gather(%x: !mem, %y: !mem, %out: !mem, %i: index, %j: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %k7 = arith.constant 7 : i32
  %u = mask.load %y[%c0, %c0] : !mem -> !tile
  %n = memref.dim %x, %c1 : !mem
  %rows = mask.iota along 0 : !mask.tile<3x20xindex>
  %height = memref.dim %x, %c0 : !mem
  %m = mask.map %u, %rows : !tile, !mask.tile<3x20xindex> -> !bits (%v: i32, %row: index) {
    %at = arith.index_cast %v : i32 to index
    %a = arith.cmpi ult, %at, %n : index
    %b = arith.cmpi ult, %row, %height : index
    %inside = arith.andi %a, %b : i1
    mask.yield %inside : i1
  }
  %t = mask.gather %x[%rows, %u] where %m else %k7
      : !mem[!mask.tile<3x20xindex>, !tile] -> !tile
  mask.store %t, %out[%c0, %c0] : !tile, !mem
  return
}

// Mirrors each row.
func.func @scatter(%x: !mem, %y: !mem, %out: !mem, %i: index, %j: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %t = mask.load %x[%i, %j] : !mem -> !tile
  %m = memref.dim %out, %c0 : !mem
  %n = memref.dim %out, %c1 : !mem
  %fits = mask.narrow %t to [%m, %n] : !tile
  %rows = mask.iota along 0 : !tile
  %lanes = mask.iota along 1 : !mask.tile<3x20xindex>
  %columns = mask.map %lanes : !mask.tile<3x20xindex> (%lane: index) {
    %left = arith.subi %n, %lane : index
    %at = arith.subi %left, %c1 : index
    mask.yield %at : index
  }
  mask.scatter %fits, %out[%rows, %columns] : !tile, !mem[!tile, !mask.tile<3x20xindex>]
  return
}
