// Each function runs below the size at which threads start, and above it.

// DEFINE: %{run} = mask-run %s --compare --rtol=0 --atol=0 --data=whole \
// DEFINE:   --options=threads=2 --options=threads=3 --sizes=m=0,1,5,401 --sizes=n=0,3,1003
// RUN: %{run} --entry=scratch_inside,scratch_hoisted,grid --arg=mxn --arg=mxn

func.func @scratch_inside(%x: memref<?x?xf32>, %out: memref<?x?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %m = memref.dim %x, %c0 : memref<?x?xf32>
  %n = memref.dim %x, %c1 : memref<?x?xf32>
  scf.for %i = %c0 to %m step %c1 {
    %row = memref.alloca() : memref<1024xf32>
    scf.for %j = %c0 to %n step %c1 {
      %v = memref.load %x[%i, %j] : memref<?x?xf32>
      memref.store %v, %row[%j] : memref<1024xf32>
    }
    scf.for %j = %c0 to %n step %c1 {
      %from = affine.apply affine_map<(j)[n] -> (n - 1 - j)>(%j)[%n]
      %v = memref.load %row[%from] : memref<1024xf32>
      memref.store %v, %out[%i, %j] : memref<?x?xf32>
    }
  } {mask.independent}
  return
}

func.func @scratch_hoisted(%x: memref<?x?xf32>, %out: memref<?x?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %m = memref.dim %x, %c0 : memref<?x?xf32>
  %n = memref.dim %x, %c1 : memref<?x?xf32>
  %sum = memref.alloc() : memref<f32>
  scf.for %i = %c0 to %m step %c1 {
    %zero = arith.constant 0.0 : f32
    memref.store %zero, %sum[] : memref<f32>
    scf.for %j = %c0 to %n step %c1 {
      %v = memref.load %x[%i, %j] : memref<?x?xf32>
      %old = memref.load %sum[] : memref<f32>
      %new = arith.addf %old, %v : f32
      memref.store %new, %sum[] : memref<f32>
      memref.store %new, %out[%i, %j] : memref<?x?xf32>
    }
  } {mask.independent}
  memref.dealloc %sum : memref<f32>
  return
}

func.func @grid(%x: memref<?x?xf32>, %out: memref<?x?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %m = memref.dim %x, %c0 : memref<?x?xf32>
  %n = memref.dim %x, %c1 : memref<?x?xf32>
  scf.forall (%i, %j) in (%m, %n) {
    %v = memref.load %x[%i, %j] : memref<?x?xf32>
    %old = memref.load %out[%i, %j] : memref<?x?xf32>
    %new = arith.addf %old, %v : f32
    memref.store %new, %out[%i, %j] : memref<?x?xf32>
  }
  return
}
