// RUN: mask-run %s --print --compare | FileCheck %s
// RUN: mask-run %s --compare --gpu=emulate
// RUN: mask-run %s --compare --nd-vector

// The bytes are 2, 3, -1 or 255, 1 and 1, 1, 4, 10. The halves are 1.5, -2 and 4, 0.25.
// CHECK: result 0: i32 = 11
// CHECK: result 1: i32 = 1035
// CHECK: result 2: i32 = 5131
// CHECK: result 3: f32 = 5.5
func.func @f() -> (i32, i32, i32, f32) {
  %a = arith.constant 0x01FF0302 : i32
  %b = arith.constant 0x0A040101 : i32
  %signed = mask.dot %a, %b by 4 : i32, i32 -> i32
  %mixed = mask.dot %a, %b by 4 lhs_unsigned : i32, i32 -> i32
  // 0x0302 * 6 + 0x01FF * 1
  %c = arith.constant 0x0106 : i16
  %widths = mask.dot %a, %c by 2 : i32, i16 -> i32
  %x = arith.constant 0xC0003FC0 : i32
  %y = arith.constant 0x3E804080 : i32
  %real = mask.dot %x, %y by 2 : i32, i32 -> f32
  return %signed, %mixed, %widths, %real : i32, i32, i32, f32
}
