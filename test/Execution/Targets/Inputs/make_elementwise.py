"""Prints a function that applies each op given to two arrays, into a row of a third."""

import argparse


def main() -> None:
    """Prints the function."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("element", help="such as f32")
    parser.add_argument("lanes", type=int, help="of each vector; the arrays' size is a multiple")
    parser.add_argument("ops", nargs="+", help="such as 'arith.addf %%a, %%b'")
    parser.add_argument("--constant", action="append", default=[], help="defines %%k0, %%k1, ...")
    args = parser.parse_args()

    vector = f"vector<{args.lanes}x{args.element}>"
    line, rows = f"memref<?x{args.element}>", f"memref<{len(args.ops)}x?x{args.element}>"
    print(f"func.func @f(%x: {line}, %y: {line}, %out: {rows}) {{")
    for number, value in enumerate(args.constant):
        print(f"  %k{number} = arith.constant dense<{value}> : {vector}")
    print(f"""  %c0 = arith.constant 0 : index
  %step = arith.constant {args.lanes} : index
  %n = memref.dim %x, %c0 : {line}
  scf.for %i = %c0 to %n step %step {{
    %a = vector.load %x[%i] : {line}, {vector}
    %b = vector.load %y[%i] : {line}, {vector}""")
    for row, op in enumerate(args.ops):
        print(f"""    %row{row} = arith.constant {row} : index
    %r{row} = {op} : {vector}
    vector.store %r{row}, %out[%row{row}, %i] : {rows}, {vector}""")
    print("  }\n  return\n}")


if __name__ == "__main__":
    main()
