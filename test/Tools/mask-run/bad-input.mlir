// RUN: not mask-run %s 2>&1 | FileCheck %s --check-prefix=SEVERAL
// SEVERAL: error: the module has several functions; choose with --entry from f, vectors, external
// RUN: not mask-run %s --entry=g 2>&1 | FileCheck %s --check-prefix=ENTRY
// ENTRY: error: there is no function 'g'
// RUN: not mask-run %t.missing 2>&1 | FileCheck %s --check-prefix=FILE
// FILE: error: cannot read '{{.*}}.missing'

// DEFINE: %{run} = not mask-run %s --entry=f 2>&1
// RUN: %{run} --arg=3x4 | FileCheck %s --check-prefix=COUNT
// COUNT: error: @f: takes 2 arguments, but got 1
// RUN: %{run} | FileCheck %s --check-prefix=NONE
// NONE: argument 0: memref<?x4xf32> needs a shape
// RUN: %{run} --arg=3x5 --arg=1 | FileCheck %s --check-prefix=SHAPE
// SHAPE: argument 0: the shape 3x5 does not fit memref<?x4xf32>
// RUN: %{run} --arg=3.5x4 --arg=1 | FileCheck %s --check-prefix=SYNTAX
// SYNTAX: argument 0: expects a shape such as 37x101 or mxn+2, but got '3.5x4'
// RUN: %{run} --arg=9999999999x4 --arg=1 | FileCheck %s --check-prefix=HUGE
// HUGE: argument 0: the shape 9999999999x4 is past the limit of 4 GiB
// RUN: %{run} --arg=3x4 --arg=300 | FileCheck %s --check-prefix=RANGE
// RANGE: argument 1: 300 does not fit i8
// RUN: %{run} --arg=3x4 --arg=1.5 | FileCheck %s --check-prefix=SCALAR
// SCALAR: argument 1: '1.5' is not a value of i8
// RUN: %{run} --arg='dense<1> : tensor<1x4xi32>' --arg=1 | FileCheck %s --check-prefix=LITERAL
// LITERAL: argument 0: a literal of i32 does not fit memref<?x4xf32>
// RUN: echo abc > %t && %{run} --arg=1x4@%t --arg=1 | FileCheck %s --check-prefix=BYTES
// BYTES: argument 0: needs 16 bytes, but the file has 4
// RUN: %{run} --arg=3x4:odd --arg=1 | FileCheck %s --check-prefix=DATA
// DATA: argument 0: unknown data 'odd'; choose signed,
// RUN: %{run} --arg=3x4 --arg=%%0 | FileCheck %s --check-prefix=ALIAS
// ALIAS: argument 1: '%0' is not an earlier memref argument of the same type
// RUN: %{run} --arg=mx4 --arg=1 --sizes=n=1 | FileCheck %s --check-prefix=SYMBOL
// SYMBOL: --sizes names 'n', but no argument has that symbol
// RUN: %{run} --arg=3x4 --arg=1 --options=speed=11 | FileCheck %s --check-prefix=OPTION
// OPTION: invalid pipeline options {{.*}}speed
// RUN: %{run} --arg=3x4 --arg=1 --options=triple=riscv64-linux-gnu | FileCheck %s --check-prefix=TRIPLE
// TRIPLE: this machine cannot execute code for riscv64-linux-gnu
// RUN: %{run} --arg=3x4 --arg=1 --options=triple=x86_64-windows-msvc | FileCheck %s --check-prefix=SYSTEM
// SYSTEM: this machine cannot execute code for x86_64-windows-msvc
// RUN: %{run} --arg=3x4 --arg=1 --compare --atol=-1 | FileCheck %s --check-prefix=TOLERANCE
// TOLERANCE: --atol must be at least 0
// RUN: %if host-avx2 %{ %{run} --arg=3x4 --arg=1 --options=features=+xop,+avx2 | FileCheck %s --check-prefix=FEATURE %}
// FEATURE: this machine cannot execute the code: it lacks {{.*}}xop
func.func @f(%x: memref<?x4xf32>, %k: i8) {
  return
}

// RUN: not mask-run %s --entry=vectors 2>&1 | FileCheck %s --check-prefix=TYPE
// TYPE: error: @vectors: cannot pass a value of type vector<4xf32>
func.func @vectors(%v: vector<4xf32>) {
  return
}

// RUN: not mask-run %s --entry=external 2>&1 | FileCheck %s --check-prefix=EXTERNAL
// EXTERNAL: error: @external: calls 'elsewhere', which is not defined
func.func private @elsewhere()
func.func @external() {
  call @elsewhere() : () -> ()
  return
}
