"""Measures mask-opt's own time and memory, and how they grow with the input."""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

MATRIX = "tensor<?x?xf32>"


def chain(name: str, length: int) -> str:
    """A function of matmuls and elementwise ops by turns, each fed by the one before."""
    lines = [f"func.func @{name}(%v0: {MATRIX}, %w: {MATRIX}, %init: {MATRIX}) -> {MATRIX} {{"]
    for i in range(length):
        op = "linalg.add" if i % 2 else "linalg.matmul"
        operands = f"ins(%v{i}, %w : {MATRIX}, {MATRIX}) outs(%init : {MATRIX})"
        lines.append(f"  %v{i + 1} = {op} {operands} -> {MATRIX}")
    return "\n".join([*lines, f"  return %v{length} : {MATRIX}", "}\n"])


def measure(name: str, source: str, *passes: str) -> float:
    """Prints the processor time and the peak memory of one compilation."""
    with tempfile.NamedTemporaryFile("w") as file:
        file.write(source)
        file.flush()
        process = subprocess.Popen(["mask-opt", file.name, *passes, "-o", os.devnull])
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"bench: mask-opt failed on {name}")
    seconds: float = usage.ru_utime + usage.ru_stime
    print(f"{name:16}{seconds:9.2f}{usage.ru_maxrss / 1024:9.0f}", flush=True)
    return seconds


def print_compile_times(kernels: Path, pipeline: str, count: int) -> None:
    print(f"{'input':16}{'seconds':>9}{'MiB':>9}")
    source = kernels.read_text()
    for name in re.findall(r"func\.func @(\w+)", source):
        measure(name, source, f"--symbol-privatize=exclude={name}", "--symbol-dce", pipeline)

    counts = (count, 10 * count)
    families = {
        "ops": [chain("f", n) for n in counts],
        "functions": ["".join(chain(f"f{i}", 2) for i in range(n)) for n in counts],
    }
    for unit, sources in families.items():
        small, large = (
            measure(f"{n} {unit}", text, pipeline) for n, text in zip(counts, sources, strict=True)
        )
        print(f"Ten times the {unit} take {large / small:.1f} times as long.")
