// What users' own code may hold also reaches LLVM, and gives the reference's results.

// REQUIRES: host-x86_64
// DEFINE: %{run} = mask-run %s --compare --options=cpu=native
// RUN: %{run} --entry=transfers --arg=mxn:whole --arg=4:whole --sizes=0,1,3,4,9
// RUN: %{run} --entry=lane_extrema --arg=:special --rtol=0 --atol=0
// RUN: %{run} --entry=lane_extrema --arg=:whole --rtol=0 --atol=0
// RUN: %{run} --entry=gather --options=cpu=x86-64 --arg=mxn --arg=:0..n --arg=true --sizes=m=1,2 --sizes=n=1..9
// RUN: %{run} --entry=gather --options=cpu=x86-64 --arg=0x0 --arg= --arg=false
// RUN: %{run} --entry=complex --arg= --arg=

// Upstream's lowering, and so the reference, gets the rest wrong or not at all.
// RUN: mask-run %s --entry=booleans --arg='dense<[true, false, false, true, true]> : tensor<5xi1>' \
// RUN:   --arg=4294967299 --print | FileCheck %s --check-prefix=BOOLEANS
// BOOLEANS: [0, 1, 1, 0, 1]
// A tie, just above it, just below the next tie, and that tie.
// RUN: mask-run %s --entry=to_bf16 --print \
// RUN:   --arg='dense<[1.00390625, 1.00390625001, 1.01171874999, 1.01171875]> : tensor<4xf64>' --arg= \
// RUN:   | FileCheck %s --check-prefix=BF16
// BF16: [16256, 16257, 16257, 16258]
// RUN: mask-run %s --entry=powers --print --arg='dense<[2, -3, 0, -1, -1, 1, 5, -2]> : tensor<8xi32>' \
// RUN:   --arg='dense<[10, 3, 0, -3, -4, -7, -1, -1]> : tensor<8xi32>' | FileCheck %s --check-prefix=POWERS
// POWERS: [1024, -27, 1, -1, 1, 1, 0, 0]
// POWERS: [1024, -27, 1, -1, 1, 1, 0.2{{0*[0-9]?}}, -0.5]
// RUN: mask-run %s --entry=classes --arg=-inf --print | FileCheck %s --check-prefix=INFINITE
// INFINITE: = 1
// INFINITE-NEXT: = 0
// INFINITE-NEXT: = -1
// RUN: mask-run %s --entry=classes --arg=0.5 --print | FileCheck %s --check-prefix=NORMAL
// NORMAL: = 0
// NORMAL-NEXT: = 1
// NORMAL-NEXT: = 0.5

func.func @transfers(%x: memref<?x?xf32>, %out: memref<4xf32>) {
  %c0 = arith.constant 0 : index
  %pad = arith.constant 1.0 : f32
  %tile = vector.transfer_read %x[%c0, %c0], %pad : memref<?x?xf32>, vector<4x8xf32>
  %old = vector.load %out[%c0] : memref<4xf32>, vector<4xf32>
  %whole = math.floor %tile : vector<4x8xf32>
  %grown = math.exp2 %whole : vector<4x8xf32>
  %sums = vector.multi_reduction <add>, %grown, %old [1] : vector<4x8xf32> to vector<4xf32>
  vector.store %sums, %out[%c0] : memref<4xf32>, vector<4xf32>
  return
}

func.func @lane_extrema(%x: memref<64x7xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  affine.for %i = 0 to 64 {
    %row = vector.load %x[%i, %c0] : memref<64x7xf32>, vector<7xf32>
    %bound = arith.constant -0.0 : f32
    %max = vector.reduction <maximumf>, %row : vector<7xf32> into f32
    %min = vector.reduction <minimumf>, %row, %bound : vector<7xf32> into f32
    memref.store %max, %x[%i, %c0] : memref<64x7xf32>
    memref.store %min, %x[%i, %c1] : memref<64x7xf32>
  }
  return
}

// An idle lane points far outside the table.
func.func @gather(%table: memref<?x?xf32>, %at: memref<8xi32>, %on: i1) -> (f32, f32) {
  %c0 = arith.constant 0 : index
  %some = arith.constant dense<[false, true, true, false, true, false, false, true]> : vector<8xi1>
  %all = vector.broadcast %on : i1 to vector<8xi1>
  %mask = arith.andi %some, %all : vector<8xi1>
  %far = arith.constant dense<1000000000> : vector<8xi32>
  %near = vector.load %at[%c0] : memref<8xi32>, vector<8xi32>
  %indices = arith.select %mask, %near, %far : vector<8xi1>, vector<8xi32>
  %else = arith.constant dense<7.0> : vector<8xf32>
  %v = vector.gather %table[%c0, %c0] [%indices], %mask, %else
      : memref<?x?xf32>, vector<8xi32>, vector<8xi1>, vector<8xf32> into vector<8xf32>
  %sum = vector.reduction <add>, %v : vector<8xf32> into f32
  %one = vector.extract %v[4] : f32 from vector<8xf32>
  return %sum, %one : f32, f32
}

func.func @complex(%re: f32, %im: f32) -> (f32, f32) {
  %z = complex.create %re, %im : complex<f32>
  %w = complex.exp %z : complex<f32>
  %a = complex.re %w : complex<f32>
  %b = complex.im %w : complex<f32>
  return %a, %b : f32, f32
}

func.func @booleans(%x: memref<5xi1>, %n: index) {
  %c0 = arith.constant 0 : index
  %mask = vector.create_mask %n : vector<4xi1>
  %ones = arith.constant dense<true> : vector<4xi1>
  %v = vector.load %x[%c0] : memref<5xi1>, vector<4xi1>
  %not = arith.xori %v, %ones : vector<4xi1>
  vector.maskedstore %x[%c0], %mask, %not : memref<5xi1>, vector<4xi1>, vector<4xi1>
  return
}

func.func @to_bf16(%x: memref<4xf64>, %out: memref<4xi16>) {
  %c0 = arith.constant 0 : index
  %wide = vector.load %x[%c0] : memref<4xf64>, vector<4xf64>
  %narrow = arith.truncf %wide : vector<4xf64> to vector<4xbf16>
  %bits = arith.bitcast %narrow : vector<4xbf16> to vector<4xi16>
  vector.store %bits, %out[%c0] : memref<4xi16>, vector<4xi16>
  return
}

func.func @powers(%x: memref<8xi32>, %n: memref<8xi32>) -> (memref<8xi32>, memref<8xf32>) {
  %c0 = arith.constant 0 : index
  %base = vector.load %x[%c0] : memref<8xi32>, vector<8xi32>
  %exponent = vector.load %n[%c0] : memref<8xi32>, vector<8xi32>
  %real = arith.sitofp %base : vector<8xi32> to vector<8xf32>
  %int_power = math.ipowi %base, %exponent : vector<8xi32>
  %real_power = math.fpowi %real, %exponent : vector<8xf32>, vector<8xi32>
  %ints = memref.alloc() : memref<8xi32>
  %reals = memref.alloc() : memref<8xf32>
  vector.store %int_power, %ints[%c0] : memref<8xi32>, vector<8xi32>
  vector.store %real_power, %reals[%c0] : memref<8xf32>, vector<8xf32>
  return %ints, %reals : memref<8xi32>, memref<8xf32>
}

func.func @classes(%x: bf16) -> (i1, i1, bf16) {
  %low = arith.constant -1.0 : bf16
  %high = arith.constant 1.0 : bf16
  %infinite = math.isinf %x : bf16
  %normal = math.isnormal %x : bf16
  %clamped = math.clampf %x to [%low, %high] : bf16
  return %infinite, %normal, %clamped : i1, i1, bf16
}
