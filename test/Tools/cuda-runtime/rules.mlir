// A program that links the runtime keeps to CUDA's rules.

// The program does not link the sanitizers' runtime.
// UNSUPPORTED: sanitizers

// RUN: rm -rf %t && mkdir %t && clang -shared -fPIC %S/Inputs/driver.c -o %t/libcuda.so.1 -Wl,-soname,libcuda.so.1
// DEFINE: %{link} = -L%{build}/lib -lMaskCUDARuntime -Wl,-rpath,%{build}/lib
// RUN: mask-opt %s --mask-lower-to-nvvm | mlir-translate --mlir-to-llvmir \
// RUN:   | clang -w -shared -fPIC -x ir - -o %t/f.so %{link}
// RUN: clang -I%{source}/include %S/Inputs/program.c %t/libcuda.so.1 -o %t/program %{link} -Wl,-rpath,%t

// RUN: env MOCK_TRACE=1 %t/program %t/f.so 2>&1 | FileCheck %s \
// RUN:   --implicit-check-not='{{cuInit|cuModuleLoad|cuModuleUnload|cuMem|cuStream|handler}}'
//       CHECK: step: first
//  CHECK-NEXT: cuInit
//       CHECK: cuMemAllocAsync in primary
//  CHECK-NEXT: cuMemcpyAsync
//  CHECK-NEXT: cuStreamSynchronize
//       CHECK: cuModuleLoadDataEx in primary
//       CHECK: launch f_kernel {{.*}} on default
//       CHECK: cuStreamSynchronize

//       CHECK: step: again
//       CHECK: cuLaunchKernel in primary
//       CHECK: cuStreamSynchronize

//       CHECK: step: another card
//  CHECK-NEXT: cuMemAllocAsync in second
//  CHECK-NEXT: cuMemcpyAsync
//  CHECK-NEXT: cuStreamSynchronize
//       CHECK: cuModuleLoadDataEx in second
//       CHECK: cuLaunchKernel in second
//       CHECK: cuStreamSynchronize

//       CHECK: step: no wait
//       CHECK: launch f_kernel {{.*}} on mine
//       CHECK: step: close
//  CHECK-NEXT: step: reopened
//   CHECK-DAG: cuModuleUnload in second
//   CHECK-DAG: cuMemFreeAsync in second
//       CHECK: cuMemAllocAsync
//  CHECK-NEXT: cuMemcpyAsync
//  CHECK-NEXT: cuStreamSynchronize
//       CHECK: cuModuleLoadDataEx in second
//       CHECK: step: exit
//   CHECK-NOT: {{.}}

// RUN: env MOCK_FAIL=cuInit %t/program %t/f.so 2>&1 | FileCheck %s --check-prefix=FIRST
//      FIRST: step: first
// FIRST-NEXT: handler: cuInit failed with CUDA_ERROR_UNKNOWN

memref.global "private" constant @weights : memref<3xf32> = dense<[1.0, 2.0, 3.0]>

func.func @f(%x: memref<3xf32>) {
  %weights = memref.get_global @weights : memref<3xf32>
  linalg.add ins(%x, %weights : memref<3xf32>, memref<3xf32>) outs(%x : memref<3xf32>)
  return
}
