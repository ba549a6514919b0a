"""Prints a matmul whose constant weights outgrow half of a level-2 cache."""

import random
import struct

DEPTH, COLUMNS = 700, 416
values = random.Random(0).choices(range(-4, 5), k=DEPTH * COLUMNS)
data = struct.pack(f"<{len(values)}f", *values).hex()
print(f"""!a = tensor<?x{DEPTH}xf32>
!b = tensor<{DEPTH}x{COLUMNS}xf32>
!c = tensor<?x{COLUMNS}xf32>
func.func @f(%a: !a, %c: !c) -> !c {{
  %b = arith.constant dense<"0x{data}"> : !b
  %d = linalg.matmul ins(%a, %b : !a, !b) outs(%c : !c) -> !c
  return %d : !c
}}""")
