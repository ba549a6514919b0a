"""One random program with its options, and the command that checks it."""

import functools
import platform
import random
import re
import shlex
import subprocess
from dataclasses import dataclass, replace
from pathlib import Path

import layers
import linalg_programs
import narrow
import program
import stock
import tensor_graphs
import tile_kernels
import tile_programs

GENERATORS = {
    "tiles": tile_programs.generate,
    "kernels": tile_kernels.generate,
    "linalg": linalg_programs.generate,
    "graphs": tensor_graphs.generate,
    "layers": layers.generate,
    "narrow": narrow.generate,
}
# The kinds that stock MLIR can lower too.
STOCK_KINDS = ("linalg", "layers", "narrow")
PIPELINES = {"cpu": "llvm", "gpu": "nvvm", "nd-vector": "nd-vector"}
PATH_FLAGS: dict[str, list[str]] = {
    "cpu": [],
    "gpu": ["--gpu=emulate"],
    "nd-vector": ["--nd-vector"],
}
CHIPS = ["sm_80", "sm_90a"]
ACCESSES = ["auto", "pointer", "block"]
UPSTREAM_PASSES = ["inline", "canonicalize", "loop-invariant-code-motion", "cse"]
TIME_LIMIT = 120
# The relative and absolute error that an inexact result may have: one rounding of a narrow type,
# or some thousands of steps in a wide one.
TOLERANCES = {"bf16": (2**-7, 0), "f16": (2**-10, 2**-24), "f32": (2e-5, 0), "f64": (1e-13, 0)}


@functools.cache
def host_cpus() -> list[str]:
    """Options for the instruction sets that this machine runs."""
    if platform.machine() != "x86_64":
        return ["cpu=native"]
    cpus = ["x86-64", "x86-64", "x86-64-v2", "native", "native", "native"]
    if "avx2" in Path("/proc/cpuinfo").read_text().split():
        cpus += ["x86-64-v3"] * 3 + ["x86-64-v3 features=-fma", "native features=-avx512bw"]
    return [f"cpu={cpu}" for cpu in cpus]


def pick_options(choice: random.Random, path: str, exact: bool) -> str:
    gpu, cpu = path == "gpu", path == "cpu"
    options = [f"strategy={choice.choice(program.STRATEGIES)}"]
    if gpu:
        options += [f"chip={choice.choice(CHIPS)}", f"access={choice.choice(ACCESSES)}"]
    elif cpu:
        options.append(choice.choice(host_cpus()))
    if choice.random() < 0.2:
        rows = choice.choice([0, 1, 3, 8] if gpu else [0, 1, 2, 3, 4])
        lanes = choice.choice([0, 3, 32, 200] if gpu else [0, 3, 8, 16, 24])
        options.append(f"tile-sizes={rows},{lanes}")
    if cpu and choice.random() < 0.1:
        options.append("vector-bits=128")
    if cpu and choice.random() < 0.05:
        options.append("threads=2")
    if exact and choice.random() < 0.1:
        options.append("reassociate=false")
    return " ".join(options)


@functools.cache
def list_steps(pipeline: str) -> list[str]:
    """The passes that `pipeline` stands for, with their options."""
    command = ["mask-opt", f"--pass-pipeline=builtin.module({pipeline})", "--dump-pass-pipeline"]
    done = subprocess.run(command, input="", capture_output=True, text=True, check=True)
    body = done.stderr.partition("builtin.module(")[2].rpartition(")")[0]
    return [re.sub(r"\s+", " ", step).strip() for step in re.split(r",\n  (?! )", body)]


def oracle_file(file: Path) -> Path:
    """Where stock MLIR's lowering of the program in `file` goes."""
    return file.with_suffix(".stock.mlir")


@dataclass(frozen=True)
class Case:
    kind: str
    seed: int
    options: str
    # One of PIPELINES.
    path: str
    # Whether upstream's generic passes run first, and between Mask's.
    extra_passes: bool
    # Whether LLVM optimizes. That is slow, but it exploits poison and undefined behaviour.
    optimized: bool
    pruned: frozenset[program.Path] = frozenset()

    def build(self, *, for_stock: bool = False) -> program.Program:
        built = program.Program(self.seed, self.pruned, for_stock)
        if self.path == "nd-vector":
            # Upstream unrolls a whole vector, and LLVM then takes a minute for a large one.
            built.largest_tile = 64
        GENERATORS[self.kind](built)
        return built

    def passes(self) -> str:
        choice = random.Random(f"passes {self.seed}")
        more = " format=llvm" if self.path == "gpu" else ""
        steps = list_steps(f"mask-lower-to-{PIPELINES[self.path]}{{{self.options}{more}}}")
        # Earlier, a fold could rightly make an input the destination of an op.
        start = steps.index("mask-protect-inputs") + 1
        passes = steps[:start] + choice.choice([[], UPSTREAM_PASSES])
        for step in steps[start:]:
            passes.append(step)
            # Upstream's sinking is the first half of its outlining, and a fold undoes it.
            if choice.random() < 0.2 and not step.startswith("gpu-launch-sink"):
                passes += ["canonicalize", "cse"]
        return ",".join(passes)

    def command(self, built: program.Program, file: Path) -> list[str]:
        specs = [spec for _, spec in built.arguments]
        used = " ".join(spec.partition(":")[0] for spec in specs)
        # Each seed takes a sample of the sizes, and a smaller one on the slow emulator.
        count = 7 if self.path == "gpu" else 14
        flags = ["--entry=f", f"--max-cases={count}", f"--seed={self.seed % 2**32}"]
        flags += [f"--arg={spec}" for spec in specs]
        choice = random.Random(f"sizes {self.seed}")
        for symbol, values in program.SIZES.items():
            sample = sorted(choice.sample(values, min(len(values), count)))
            if symbol in used:
                flags.append(f"--sizes={symbol}={','.join(map(str, sample))}")
        flags += [f"--options={self.options}", *PATH_FLAGS[self.path]]
        if not self.optimized:
            flags.append("--optimize=false")
        relative, absolute = TOLERANCES.get(built.inexact, (0, 1e-300 if built.any_zero else 0))
        flags += [f"--rtol={relative}", f"--atol={absolute}"]
        if self.kind in STOCK_KINDS:
            flags.append(f"--oracle={oracle_file(file)}")
        if self.extra_passes:
            flags.append(f"--passes={self.passes()}")
        return ["mask-run", str(file), "--compare", *flags]

    def run(self, file: Path) -> str:
        """Writes the program to `file`, with its command, and returns that one's complaint."""
        built = self.build()
        command = self.command(built, file)
        file.write_text(f"// {shlex.join(command)}\n{built.text()}")
        if self.kind in STOCK_KINDS and (
            complaint := stock.lower(self.build(for_stock=True).text(), oracle_file(file))
        ):
            return complaint
        try:
            done = subprocess.run(
                command, capture_output=True, text=True, timeout=TIME_LIMIT, check=False
            )
        except subprocess.TimeoutExpired:
            return f"no result in {TIME_LIMIT} seconds"
        return f"exit status {done.returncode}\n{done.stderr}" if done.returncode else ""


def new_case(kind: str, seed: int, path: str | None) -> Case:
    choice = random.Random(f"options {kind} {seed}")
    drawn = choice.random()
    path = path or ("gpu" if drawn < 0.05 else "nd-vector" if drawn < 0.15 else "cpu")
    case = Case(kind, seed, "", path, choice.random() < 0.15, choice.random() < 0.1)
    return replace(case, options=pick_options(choice, path, exact=not case.build().inexact))
