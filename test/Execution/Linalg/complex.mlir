// Complex numbers run in vectors. `mask-run` takes them as pairs of floats.

// DEFINE: %{run} = mask-run %s --compare --data=whole
// RUN: mask-run %s --entry=product --print \
// RUN:   --arg='dense<[[[1.0, 2.0], [3.0, -1.0]]]> : tensor<1x2x2xf32>' \
// RUN:   --arg='dense<[[[0.0, 1.0]], [[2.0, 2.0]]]> : tensor<2x1x2xf32>' \
// RUN:   --arg='dense<[[[10.0, 20.0]]]> : tensor<1x1x2xf32>' | FileCheck %s
// RUN: %{run} --entry=product --arg=mxkx2 --arg=kxnx2 --arg=mxnx2 --sizes=0,1,5,9,33 --max-cases=30
// RUN: mask-opt %s --inline | mask-run - --entry=product --arg=141x70x2 --arg=70x99x2 --arg=141x99x2 \
// RUN:   --data=whole --compare --max-allocations=2
// RUN: %{run} --entry=elementwise --arg=mxnx2 --arg=mxnx2 --sizes=0,1,3,8,35 --strategy=mask,peel,overlap,pad
// RUN: mask-opt %s --mask-lower-to-vector --remarks-filter=mask -o /dev/null 2>&1 | not grep "stays scalar"

#pixel = affine_map<(i, j) -> (i, j)>
#real = affine_map<(i, j) -> (i, j, 0)>
#imaginary = affine_map<(i, j) -> (i, j, 1)>
#part = affine_map<(i, j, c) -> (i, j, c)>
!pairs = tensor<?x?x2xf32>
!numbers = tensor<?x?xcomplex<f32>>

// (1 + 2i) i + (3 - i)(2 + 2i) + 10 + 20i
// CHECK: result 0: 1x1x2xf32 = {{\[+}}16, 25]]]
func.func @product(%a: !pairs, %b: !pairs, %c: !pairs) -> !pairs {
  %0 = call @join(%a) : (!pairs) -> !numbers
  %1 = call @join(%b) : (!pairs) -> !numbers
  %2 = call @join(%c) : (!pairs) -> !numbers
  %3 = linalg.matmul ins(%0, %1 : !numbers, !numbers) outs(%2 : !numbers) -> !numbers
  %4 = call @split(%3, %c) : (!numbers, !pairs) -> !pairs
  return %4 : !pairs
}

func.func @elementwise(%a: !pairs, %b: !pairs) -> !pairs {
  %unit = complex.constant [0.5 : f32, -2.0 : f32] : complex<f32>
  %0 = call @join(%a) : (!pairs) -> !numbers
  %1 = call @join(%b) : (!pairs) -> !numbers
  %2 = linalg.generic {indexing_maps = [#pixel, #pixel], iterator_types = ["parallel", "parallel"]}
      ins(%0 : !numbers) outs(%1 : !numbers) {
  ^bb0(%x: complex<f32>, %y: complex<f32>):
    %product = complex.mul %x, %y : complex<f32>
    %quotient = complex.div %product, %unit : complex<f32>
    %same = complex.eq %x, %y : complex<f32>
    %z = arith.select %same, %unit, %quotient : complex<f32>
    linalg.yield %z : complex<f32>
  } -> !numbers
  %3 = call @split(%2, %b) : (!numbers, !pairs) -> !pairs
  return %3 : !pairs
}

func.func private @join(%x: !pairs) -> !numbers {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %m = tensor.dim %x, %c0 : !pairs
  %n = tensor.dim %x, %c1 : !pairs
  %empty = tensor.empty(%m, %n) : !numbers
  %z = linalg.generic {indexing_maps = [#real, #imaginary, #pixel], iterator_types = ["parallel", "parallel"]}
      ins(%x, %x : !pairs, !pairs) outs(%empty : !numbers) {
  ^bb0(%re: f32, %im: f32, %old: complex<f32>):
    %number = complex.create %re, %im : complex<f32>
    linalg.yield %number : complex<f32>
  } -> !numbers
  return %z : !numbers
}

func.func private @split(%z: !numbers, %into: !pairs) -> !pairs {
  %c0 = arith.constant 0 : index
  %x = linalg.generic {indexing_maps = [affine_map<(i, j, c) -> (i, j)>, #part],
                       iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%z : !numbers) outs(%into : !pairs) {
  ^bb0(%number: complex<f32>, %old: f32):
    %c = linalg.index 2 : index
    %is_real = arith.cmpi eq, %c, %c0 : index
    %re = complex.re %number : complex<f32>
    %im = complex.im %number : complex<f32>
    %part = arith.select %is_real, %re, %im : f32
    linalg.yield %part : f32
  } -> !pairs
  return %x : !pairs
}
