"""Lowers a linalg module to scalar loops in the LLVM dialect, with stock mlir-opt alone."""

import subprocess
from pathlib import Path

SCRIPT = Path(__file__).parent / "Inputs" / "decompose.mlir"
PASSES = [
    f"--transform-preload-library=transform-library-paths={SCRIPT}",
    "--transform-interpreter",
    "--one-shot-bufferize=bufferize-function-boundaries allow-return-allocs-from-loops"
    " function-boundary-type-conversion=identity-layout-map",
    "--convert-linalg-to-loops",
    "--expand-strided-metadata",
    "--lower-affine",
    "--convert-complex-to-standard",
    "--convert-scf-to-cf",
    "--convert-to-llvm",
    "--reconcile-unrealized-casts",
]


def lower(module: str, file: Path) -> str:
    """Writes the result to `file`, and returns mlir-opt's complaint if it has one."""
    command = ["mlir-opt", *PASSES, "-o", str(file)]
    done = subprocess.run(command, input=module, capture_output=True, text=True, check=False)
    return f"stock mlir-opt failed\n{done.stderr}" if done.returncode else ""
