"""Holds the conversions of an 8-bit float to LLVM's APFloat, with which MLIR parses and folds."""

import argparse
import re
import sys
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt
from toolchain import capture

Array = npt.NDArray[Any]
WIDE = {"f16": np.float16, "f32": np.float32, "f64": np.float64}
# The codes that are no numbers, which MLIR does not fold.
SPECIAL = {
    "f8E4M3FN": {0x7F: np.nan, 0xFF: np.nan},
    "f8E5M2": {0x7C: np.inf, 0xFC: -np.inf}
    | {x | y: np.nan for x in (0x7C, 0xFC) for y in (1, 2, 3)},
    "f8E4M3FNUZ": {0x80: np.nan},
    "f8E5M2FNUZ": {0x80: np.nan},
}
WAYS = ("--reference", "--options=cpu=native", "--gpu=emulate")


def fold(literal: str, types: list[str], casts: list[str], dtype: type[Any]) -> Array:
    """What MLIR makes of a constant and some casts of it."""
    tensors = [f"tensor<{literal.count(',') + 1}x{element}>" for element in types]
    body = f"%0 = arith.constant dense<[{literal}]> : {tensors[0]}\n"
    for k, cast in enumerate(casts):
        body += f"%{k + 1} = arith.{cast} %{k} : {tensors[k]} to {tensors[k + 1]}\n"
    module = f"func.func @f() -> {tensors[-1]} {{ {body} return %{len(casts)} : {tensors[-1]} }}"
    [data] = re.findall(r'dense<"0x(\w+)">', capture(["mlir-opt", "--canonicalize"], module))
    return np.frombuffer(bytes.fromhex(data), dtype)


def convert(values: Array, source: str, to: str, way: str, scratch: Path) -> bytes:
    """What Mask makes of the same."""
    cast = "extf" if source.startswith("f8") else "truncf"
    (scratch / "f.mlir").write_text(f"""func.func @f(%x: tensor<?x{source}>) -> tensor<?x{to}> {{
  %y = arith.{cast} %x : tensor<?x{source}> to tensor<?x{to}>
  return %y : tensor<?x{to}>
}}""")
    values.tofile(scratch / "x.bin")
    files = [str(scratch / "f.mlir"), f"--arg=@{scratch}/x.bin", f"--save={scratch}"]
    capture(["mask-run", *files, way])
    return (scratch / "result0.bin").read_bytes()


def get_samples(exact: Array, wide: type[Any]) -> Array:
    """Each value, each tie, the floats on both sides of those, and some far beyond."""
    sizes = np.unique(np.abs(exact[np.isfinite(exact)])).astype(np.float64)
    sizes = np.append(sizes, 2 * sizes[-1] - sizes[-2])
    with np.errstate(over="ignore"):
        points = np.concatenate([sizes, (sizes[1:] + sizes[:-1]) / 2, [1e30]]).astype(wide)
        points = np.concatenate([points, *(np.nextafter(points, wide(x)) for x in (0, np.inf))])
    return np.array([*points, np.inf, *-points, -np.inf], dtype=wide)


def differ(actual: Array, expected: Array) -> bool:
    """Any NaN will do for another."""
    same = (actual == expected) & (np.signbit(actual) == np.signbit(expected))
    return not np.all(same | (np.isnan(actual) & np.isnan(expected)))


def main() -> int:
    """Returns the exit status."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scratch", type=Path)
    args = parser.parse_args()
    args.scratch.mkdir(parents=True, exist_ok=True)

    codes = np.arange(256, dtype=np.uint8)
    failures = []
    for narrow in SPECIAL:
        exact = np.zeros(256, np.float32)
        exact[list(SPECIAL[narrow])] = list(SPECIAL[narrow].values())
        finite = codes[exact == 0]
        literal = ", ".join(map(str, finite))
        exact[finite] = fold(literal, ["i8", narrow, "f32"], ["bitcast", "extf"], np.float32)
        for name, wide in WIDE.items():
            samples = get_samples(exact, wide)
            # A literal cannot be infinite, but an overflow gives the same.
            literal = ", ".join(f"{x:.17e}" for x in np.clip(samples.astype(float), -1e30, 1e30))
            rounded = np.append(exact[fold(literal, [narrow, "i8"], ["bitcast"], np.uint8)], np.nan)
            samples = np.append(samples, np.full(1, np.nan, samples.dtype))
            for way in WAYS if name == "f32" else WAYS[1:2]:
                extended = np.frombuffer(convert(codes, narrow, name, way, args.scratch), wide)
                got = np.frombuffer(convert(samples, name, narrow, way, args.scratch), np.uint8)
                if differ(extended, exact) or differ(exact[got], rounded):
                    failures.append(f"{narrow} and {name} under {way}")
    print(*failures, sep="\n")
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main())
