// RUN: mask-opt %s --mask-place-on-device --mask-lower-buffers --mask-form-kernels \
// RUN:   --convert-linalg-to-gpu --convert-mask-to-gpu --cse --canonicalize \
// RUN:   --remarks-filter-missed=mask --verify-diagnostics | FileCheck %s
// RUN: mask-opt %s --mask-lower-to-nvvm=format=llvm | FileCheck %s --check-prefix=NVVM
// RUN: mask-opt %s --mask-lower-to-nvvm=chip=sm_90a | FileCheck %s --check-prefix=PTX

// NVVM: gpu.launch_func
// NVVM: gpu.module {{.*}}chip = "sm_80"
// PTX: gpu.binary {{.*}} assembly = {{.*}}.target sm_90a{{.*}}ld.global.v4

// Nothing is launched for no rows, and a block strides over those past the grid.
// CHECK-LABEL: func @grid
//       CHECK:   arith.minui %{{.+}}, %c65536
//       CHECK:   %[[ANY:.+]] = arith.cmpi ne, %[[COUNT:.+]], %c0
//       CHECK:   scf.if %[[ANY]]
//       CHECK:     gpu.launch blocks(%[[BLOCK:[^,]+]], {{.*}}) in (%[[BLOCKS:[^ ]+]] = {{.*}}) threads
//       CHECK:       scf.for %{{.+}} = %[[BLOCK]] to %[[COUNT]] step %[[BLOCKS]]
//   CHECK-NOT:         gpu.barrier
func.func @grid(%x: memref<?xf32>, %out: memref<?xf32> {mask.distinct}) {
  linalg.copy ins(%x : memref<?xf32>) outs(%out : memref<?xf32>)
  return
}

// CHECK-LABEL: func @may_overlap
//       CHECK:   vector.load
//       CHECK:   gpu.barrier
//       CHECK:   vector.store
func.func @may_overlap(%x: memref<?xf32>, %out: memref<?xf32>) {
  linalg.copy ins(%x : memref<?xf32>) outs(%out : memref<?xf32>)
  return
}

//   CHECK-LABEL: func @long_sum
//         CHECK:   gpu.launch
// CHECK-COUNT-5:     gpu.shuffle xor
//         CHECK:   %[[PARTIAL:.+]] = gpu.alloc
//         CHECK:   gpu.launch
//         CHECK:     memref.store %{{.+}}, %[[PARTIAL]]
//         CHECK:   gpu.launch
//         CHECK:     memref.store %{{.+}}, %arg1
//         CHECK:   gpu.dealloc %[[PARTIAL]]
func.func @long_sum(%x: memref<?xf32>, %sum: memref<f32>) {
  linalg.reduce { arith.addf } ins(%x : memref<?xf32>) outs(%sum : memref<f32>) dimensions = [0]
  return
}

// CHECK-LABEL: func @ordered_sum
//       CHECK:   gpu.launch {{.*}} threads({{.*}}) in (%{{.+}} = %c1, %{{.+}} = %c1, %{{.+}} = %c1)
//  CHECK-NEXT:     linalg.reduce
func.func @ordered_sum(%x: memref<?xf32>, %sum: memref<f32>) {
  // expected-remark @below {{'linalg.reduce' runs on one thread}}
  linalg.reduce { arith.addf } ins(%x : memref<?xf32>) outs(%sum : memref<f32>) dimensions = [0] {mask.ordered}
  return
}

// CHECK-LABEL: func @scalar_for_the_host
//       CHECK:   %[[HOST:.+]] = memref.alloca
//       CHECK:   gpu.launch
//       CHECK:     memref.load %arg0
//       CHECK:   gpu.memcpy %[[HOST]]
//       CHECK:   memref.load %[[HOST]]
func.func @scalar_for_the_host(%x: memref<f32>) -> f32 {
  // expected-remark @below {{runs as a kernel of one thread}}
  %v = memref.load %x[] : memref<f32>
  return %v : f32
}

// CHECK-LABEL: func @buffer
//       CHECK:   gpu.launch {{.*}} dynamic_shared_memory_size %c{{[1-9]}}
//       CHECK:     memref.view {{.*}} to memref<128xf32, #gpu.address_space<workgroup>>
func.func @buffer(%x: memref<?xf32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.forall (%i) = (0) to (%n) step (128) {
    %b = mask.alloc_tile : !mask.buffer<128xf32>
    %t = mask.load %x[%i] : memref<?xf32> -> !mask.tile<128xf32>
    mask.store %t, %b[%c0] : !mask.tile<128xf32>, !mask.buffer<128xf32>
    %u = mask.load %b[%c1] : !mask.buffer<128xf32> -> !mask.tile<128xf32>
    mask.store %u, %x[%i] : !mask.tile<128xf32>, memref<?xf32>
  }
  return
}

// The copies for three steps on start before this one's products.
// CHECK-LABEL: func @tensor_cores
//       CHECK:   nvvm.cp.async.commit.group
//       CHECK:   scf.for
//       CHECK:     nvvm.cp.async.wait.group 2
//  CHECK-NEXT:     gpu.barrier
//       CHECK:     nvvm.cp.async.shared.global
//       CHECK:     nvvm.ldmatrix
//       CHECK:     nvvm.mma.sync
func.func @tensor_cores(%a: memref<?x?xf16>, %b: memref<?x?xf16>, %c: memref<?x?xf32>) {
  linalg.matmul ins(%a, %b : memref<?x?xf16>, memref<?x?xf16>) outs(%c : memref<?x?xf32>)
  return
}

// CHECK-LABEL: func @strided_factor
func.func @strided_factor(%a: memref<?x?xf32, strided<[?, 3]>>, %b: memref<?x?xf32>, %c: memref<?x?xf32>) {
  // expected-remark @below {{the load takes pointers: its rows are not contiguous}}
  linalg.matmul ins(%a, %b : memref<?x?xf32, strided<[?, 3]>>, memref<?x?xf32>) outs(%c : memref<?x?xf32>)
  return
}
