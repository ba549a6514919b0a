// The ops on tile values, on register tiles and on large ones.

// DEFINE: %{entries} = --entry=chain,two_readers,broadcasts,transpose,pad,reshape,extents,reduce_rows,reduce_columns,reduce_in_order,argmax,scans,contract,contract_elsewhere
// DEFINE: %{run} = mask-run %{entries} --compare --strategy=mask --max-cases=80 \
// DEFINE:   --sizes=m=0,1,3,12,30 --sizes=n=0,1,17,20,600,700 \
// DEFINE:   --sizes=i=-40,-2,0,1,2 --sizes=j=-900,-3,0,1,5,900
// DEFINE: %{offsets} = --arg=i --arg=j
// RUN: sed 's/3x/15x/g; s/20x/600x/g' %s > %t.large.mlir
// RUN: %{run} %s --strategy=auto --arg=mxn --arg=m+1xn+2 --arg=m+2xn+1 %{offsets}
// RUN: %{run} %t.large.mlir --arg=mxn --arg=m+1xn+2 --arg=m+2xn+1 %{offsets}
// RUN: %{run} %t.large.mlir --arg=mxn --arg=%%0 --arg=%%0 %{offsets}

!mem = memref<?x?xi32>
!tile = !mask.tile<3x20xi32>
!bits = !mask.tile<3x20xi1>
!row = !mask.tile<20xi32>
!column = !mask.tile<3xi32>
#lhs = affine_map<(i, j, k) -> (i, k)>
#rhs = affine_map<(i, j, k) -> (k, j)>
#acc = affine_map<(i, j, k) -> (i, j)>

// The division must not run in a lane that is cut off, where it would trap.
func.func @chain(%x: !mem, %y: !mem, %out: !mem, %i: index, %j: index) {
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %k3 = arith.constant 3 : i32
  %t = mask.load %x[%i, %j] : !mem -> !tile
  %lanes = mask.iota along 1 : !tile
  %cut = mask.narrow %lanes to [%c2, %c3] : !tile
  %q = mask.map %t, %cut : !tile (%v: i32, %lane: i32) {
    %left = arith.subi %k3, %lane : i32
    %r = arith.divsi %v, %left : i32
    mask.yield %r : i32
  }
  %s = mask.map { arith.muli } %q, %q : !tile
  mask.store %s, %out[%i, %j] : !tile, !mem
  return
}

func.func @two_readers(%x: !mem, %y: !mem, %out: !mem, %i: index, %j: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %k3 = arith.constant 3 : i32
  %k7 = arith.constant 7 : i32
  %t = mask.load %x[%i, %j] : !mem -> !tile
  %r:2 = mask.map %t : !tile -> (!tile, !tile) (%v: i32) {
    %a = arith.addi %v, %k3 : i32
    %b = arith.muli %v, %k7 : i32
    mask.yield %a, %b : i32, i32
  }
  mask.store %r#0, %out[%c0, %c0] : !tile, !mem
  mask.store %r#1, %y[%c1, %c0] : !tile, !mem
  return
}

func.func @broadcasts(%x: !mem, %y: !mem, %out: !mem, %i: index, %j: index) {
  %c0 = arith.constant 0 : index
  %row = mask.load %x[%i, %j] : !mem -> !row
  %twice = mask.map { arith.addi } %row, %row : !row
  %column = mask.load %y[%c0, %c0] dims [0] : !mem -> !column
  %a = mask.broadcast %twice along [0] : !row -> !tile
  %b = mask.broadcast %column along [1] : !column -> !tile
  %s = mask.map { arith.subi } %a, %b : !tile
  mask.store %s, %out[%i, %j] : !tile, !mem
  return
}

func.func @transpose(%x: !mem, %y: !mem, %out: !mem, %i: index, %j: index) {
  %t = mask.load %x[%i, %j] : !mem -> !mask.tile<20x3xi32>
  %r = mask.transpose %t by [1, 0] : !mask.tile<20x3xi32> -> !tile
  %lanes = mask.iota along 0 : !tile
  %s = mask.map { arith.addi } %r, %lanes : !tile
  mask.store %s, %out[%i, %j] : !tile, !mem
  return
}

func.func @pad(%x: !mem, %y: !mem, %out: !mem, %i: index, %j: index) {
  %c0 = arith.constant 0 : index
  %k0 = arith.constant 0 : i32
  %k7 = arith.constant 7 : i32
  %t = mask.load %x[%i, %j] : !mem -> !tile
  %twice = mask.map { arith.addi } %t, %t : !tile
  %wide = mask.pad %twice with %k0 dims [1] : !tile
  %full = mask.pad %wide with %k7 : !tile
  %u = mask.load %y[%c0, %c0] : !mem -> !tile
  %s = mask.map { arith.addi } %full, %u : !tile
  mask.store %s, %out[%i, %j] : !tile, !mem
  return
}

func.func @reshape(%x: !mem, %y: !mem, %out: !mem, %i: index, %j: index) {
  %c0 = arith.constant 0 : index
  %k0 = arith.constant 0 : i32
  %k7 = arith.constant 7 : i32
  %t = mask.load %x[%i, %j] : !mem -> !tile
  %deep = mask.reshape %t with %k7 : !tile -> !mask.tile<3x1x20xi32>
  %lanes = mask.iota along 2 : !mask.tile<3x1x20xi32>
  %s = mask.map { arith.addi } %deep, %lanes : !mask.tile<3x1x20xi32>
  %flat = mask.reshape %s with %k0 : !mask.tile<3x1x20xi32> -> !tile
  mask.store %flat, %out[%c0, %c0] : !tile, !mem
  return
}

func.func @extents(%x: !mem, %y: !mem, %out: !mem, %i: index, %j: index) {
  %c0 = arith.constant 0 : index
  %k7 = arith.constant 7 : i32
  %t = mask.load %x[%i, %j] : !mem -> !tile
  %u = mask.load %y[%c0, %c0] : !mem -> !tile
  %s = mask.map { arith.addi } %t, %u : !tile
  %rows = mask.valid_dim %s, 0 : !tile
  %columns = mask.valid_dim %s, 1 : !tile
  %full = mask.broadcast %k7 : i32 -> !tile
  mask.store %full, %out[%c0, %c0] sizes [%rows, %columns] : !tile, !mem
  return
}

func.func @reduce_rows(%x: !mem, %y: !mem, %out: !mem, %i: index, %j: index) {
  %c0 = arith.constant 0 : index
  %t = mask.load %x[%i, %j] : !mem -> !tile
  %init = mask.load %y[%c0, %c0] dims [0] : !mem -> !column
  %r = mask.reduce { arith.maxsi } %t into %init over [1] : !tile
  mask.store %r, %out[%c0, %c0] dims [0] : !column, !mem
  return
}

func.func @reduce_columns(%x: !mem, %y: !mem, %out: !mem, %i: index, %j: index) {
  %c0 = arith.constant 0 : index
  %t = mask.load %x[%i, %j] : !mem -> !tile
  %init = mask.load %out[%c0, %j] : !mem -> !row
  %r = mask.reduce { arith.addi } %t into %init over [0] : !tile
  mask.store %r, %out[%c0, %j] : !row, !mem
  return
}

func.func @reduce_in_order(%x: !mem, %y: !mem, %out: !mem, %i: index, %j: index) {
  %c0 = arith.constant 0 : index
  %k0 = arith.constant 0 : i32
  %k1 = arith.constant 1 : i32
  %k3 = arith.constant 3 : i32
  %t = mask.load %x[%i, %j] : !mem -> !tile
  %u = mask.load %y[%c0, %c0] : !mem -> !tile
  %m = mask.map %u : !tile -> !bits (%v: i32) {
    %positive = arith.cmpi sgt, %v, %k0 : i32
    mask.yield %positive : i1
  }
  %all = mask.reduce %t into %k1 over [0, 1] : !tile (%v: i32, %acc: i32) {
    %shifted = arith.muli %acc, %k3 : i32
    %next = arith.addi %shifted, %v : i32
    mask.yield %next : i32
  }
  %some = mask.reduce %t into %all over [0, 1] where %m : !tile (%v: i32, %acc: i32) {
    %next = arith.subi %v, %acc : i32
    mask.yield %next : i32
  }
  %r = mask.broadcast %some : i32 -> !row
  mask.store %r, %out[%c0, %c0] : !row, !mem
  return
}

func.func @argmax(%x: !mem, %y: !mem, %out: !mem, %i: index, %j: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %k0 = arith.constant 0 : i32
  %k7 = arith.constant 7 : i32
  %t = mask.load %x[%i, %j] : !mem -> !tile
  %rows = mask.iota along 0 : !tile
  %low = mask.broadcast %k0 : i32 -> !row
  %none = mask.broadcast %k7 : i32 -> !row
  %r:2 = mask.reduce %t, %rows into %low, %none over [0] : !tile, !tile
      (%v: i32, %at: i32, %best: i32, %best_at: i32) {
    %wins = arith.cmpi sgt, %v, %best : i32
    %value = arith.select %wins, %v, %best : i32
    %place = arith.select %wins, %at, %best_at : i32
    mask.yield %value, %place : i32, i32
  }
  mask.store %r#0, %out[%c0, %c0] : !row, !mem
  mask.store %r#1, %out[%c1, %c0] : !row, !mem
  return
}

func.func @scans(%x: !mem, %y: !mem, %out: !mem, %i: index, %j: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %k1 = arith.constant 1 : i32
  %t = mask.load %x[%i, %j] : !mem -> !tile
  %left = mask.load %y[%c0, %c0] dims [0] : !mem -> !column
  %across, %right = mask.scan { arith.addi } %t into %left over [1] : !tile
  %top = mask.broadcast %k1 : i32 -> !row
  %down, %bottom = mask.scan { arith.subi } %across into %top over [0] : !tile
  mask.store %down, %out[%c0, %c0] : !tile, !mem
  mask.store %right, %y[%c0, %c0] dims [0] : !column, !mem
  mask.store %bottom, %y[%c1, %c0] : !row, !mem
  return
}

func.func @contract(%x: !mem, %y: !mem, %out: !mem, %i: index, %j: index) {
  %c0 = arith.constant 0 : index
  %a = mask.load %y[%c0, %c0] : !mem -> !mask.tile<3x3xi32>
  %wide = mask.load %x[%i, %j] : !mem -> !tile
  %b = mask.map %wide : !tile -> !mask.tile<3x20xi8> (%v: i32) {
    %byte = arith.trunci %v : i32 to i8
    mask.yield %byte : i8
  }
  %c = mask.load %out[%i, %j] : !mem -> !tile
  %r = mask.contract %a, %b into %c indexing_maps [#lhs, #rhs, #acc] rhs_unsigned
      : !mask.tile<3x3xi32>, !mask.tile<3x20xi8> into !tile
  mask.store %r, %out[%i, %j] : !tile, !mem
  return
}

func.func @contract_elsewhere(%x: !mem, %y: !mem, %out: !mem, %i: index, %j: index) {
  %c0 = arith.constant 0 : index
  %a = mask.load %y[%c0, %c0] : !mem -> !mask.tile<3x3xi32>
  %b = mask.load %x[%i, %j] : !mem -> !tile
  %c = mask.load %y[%c0, %c0] : !mem -> !tile
  %r = mask.contract %a, %b into %c indexing_maps [#lhs, #rhs, #acc]
      : !mask.tile<3x3xi32>, !tile into !tile
  mask.store %r, %out[%i, %j] : !tile, !mem
  return
}
