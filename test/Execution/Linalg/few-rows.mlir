// Few rows sweep a large operand in blocks, and leave its last columns to the
// direct loops. The fill and the epilogue belong to both parts.

// RUN: mask-run %s --arg=mxk --arg=kxn --arg=mxn --data=whole --compare \
// RUN:   --sizes=m=0,1,3 --sizes=k=0,701 --sizes=n=15,1003,1024

!matrix = tensor<?x?xf32>

func.func @few_rows(%a: !matrix, %b: !matrix, %c: !matrix) -> !matrix {
  %one = arith.constant 1.0 : f32
  %ones = linalg.fill ins(%one : f32) outs(%c : !matrix) -> !matrix
  %r = linalg.matmul ins(%a, %b : !matrix, !matrix) outs(%ones : !matrix) -> !matrix
  %n = arith.negf %r : !matrix
  return %n : !matrix
}
