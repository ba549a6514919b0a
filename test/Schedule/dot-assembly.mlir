// The instructions reach the assembly.

// DEFINE: %{compile} = mlir-translate --mlir-to-llvmir | llc -O1
// RUN: mask-opt %s --mask-lower-to-llvm='triple=x86_64-linux-gnu cpu=znver4' | %{compile} | FileCheck %s --check-prefix=X86
// RUN: mask-opt %s --mask-lower-to-llvm='triple=aarch64-linux-gnu cpu=neoverse-v2' | %{compile} | FileCheck %s --check-prefix=NEON
// RUN: mask-opt %s --mask-lower-to-llvm='triple=aarch64-linux-gnu cpu=neoverse-v2 vector-bits=scalable' | %{compile} \
// RUN:   | FileCheck %s --check-prefix=SVE

// X86-DAG: vpdpbusd {{.*}}zmm
// X86-DAG: vdpbf16ps {{.*}}zmm
// NEON-DAG: smmla v
// NEON-DAG: bfmlalt v
// SVE-DAG: sdot z
// SVE-DAG: bfmlalt z
func.func @bytes(%a: memref<12x64xi8>, %b: memref<64x64xi8>, %c: memref<12x64xi32>) {
  linalg.matmul ins(%a, %b : memref<12x64xi8>, memref<64x64xi8>) outs(%c : memref<12x64xi32>)
  return
}

func.func @bfloats(%a: memref<12x64xbf16>, %b: memref<64x64xbf16>, %c: memref<12x64xf32>) {
  linalg.matmul ins(%a, %b : memref<12x64xbf16>, memref<64x64xbf16>) outs(%c : memref<12x64xf32>)
  return
}
