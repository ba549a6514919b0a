#!/usr/bin/env python3
"""Runs random programs through Mask and through the reference, and shrinks those that differ.

A seed fixes the program, its options and its data. docs/random-programs.md has the details.
"""

import argparse
import itertools
import os
import platform
import random
import re
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import linalg_programs
import program
import tile_programs

GENERATORS = {"tiles": tile_programs.generate, "linalg": linalg_programs.generate}
UPSTREAM_PASSES = ["--inline", "--canonicalize", "--loop-invariant-code-motion", "--cse"]
CHIPS = ["sm_80", "sm_90a"]
ACCESSES = ["auto", "pointer", "block"]
TIME_LIMIT = 120


def host_cpus() -> list[str]:
    if platform.machine() != "x86_64":
        return ["native"]
    has_avx2 = "avx2" in Path("/proc/cpuinfo").read_text().split()
    return ["x86-64", "native", *["x86-64-v3"] * has_avx2]


def pick_options(choice: random.Random) -> str:
    options = f"strategy={choice.choice(program.STRATEGIES)} cpu={choice.choice(host_cpus())}"
    if choice.random() < 0.2:
        options += (
            f" tile-sizes={choice.choice([0, 1, 2, 3, 4])},{choice.choice([0, 3, 8, 16, 24])}"
        )
    if choice.random() < 0.1:
        options += " vector-bits=128"
    if choice.random() < 0.1:
        options += " reassociate=false"
    return options


def pick_gpu_options(choice: random.Random) -> str:
    options = f"strategy={choice.choice(program.STRATEGIES)} chip={choice.choice(CHIPS)}"
    options += f" access={choice.choice(ACCESSES)}"
    if choice.random() < 0.2:
        options += f" tile-sizes={choice.choice([0, 1, 3, 8])},{choice.choice([0, 3, 32, 200])}"
    if choice.random() < 0.1:
        options += " reassociate=false"
    return options


@dataclass(frozen=True)
class Case:
    kind: str
    seed: int
    options: str
    # Whether upstream's generic passes run first.
    simplified: bool
    gpu: bool
    pruned: frozenset[program.Path] = frozenset()

    def build(self) -> program.Program:
        built = program.Program(self.seed, self.pruned)
        GENERATORS[self.kind](built)
        return built

    def commands(self, built: program.Program, file: Path) -> list[list[str]]:
        specs = [spec for _, spec in built.arguments]
        used = " ".join(spec.partition(":")[0] for spec in specs)
        # The emulator is slow, so there each seed takes a third of the sizes.
        step = 3 if self.gpu else 1
        flags = ["--entry=f", f"--max-cases={24 // step}", *(f"--arg={spec}" for spec in specs)]
        flags += [
            f"--sizes={symbol}={','.join(map(str, values[self.seed % step :: step]))}"
            for symbol, values in program.SIZES.items()
            if symbol in used
        ]
        flags.append(f"--options={self.options}")
        if self.gpu:
            flags.append("--gpu=emulate")
        if not built.inexact:
            flags += ["--rtol=0", "--atol=1e-300" if built.any_zero else "--atol=0"]
        if not self.simplified:
            return [["mask-run", str(file), "--compare", *flags]]
        simple = str(file.with_suffix(".simplified.mlir"))
        return [
            ["mask-opt", str(file), *UPSTREAM_PASSES, "-o", simple],
            ["mask-run", simple, f"--against={file}", *flags],
        ]

    def run(self, file: Path) -> str:
        """Writes the program to `file`, with its commands, and returns their complaint."""
        built = self.build()
        commands = self.commands(built, file)
        file.write_text("".join(f"// {shlex.join(c)}\n" for c in commands) + built.text())
        for command in commands:
            try:
                done = subprocess.run(
                    command, capture_output=True, text=True, timeout=TIME_LIMIT, check=False
                )
            except subprocess.TimeoutExpired:
                return f"no result in {TIME_LIMIT} seconds"
            if done.returncode != 0:
                return f"exit status {done.returncode}\n{done.stderr}"
        return ""


def new_case(kind: str, seed: int, gpu: bool) -> Case:
    choice = random.Random(f"options {seed}")
    options = pick_gpu_options(choice) if gpu else pick_options(choice)
    return Case(kind, seed, options, choice.random() < 0.25, gpu)


def symptom(complaint: str) -> str:
    """The start of an error, without what changes as its program shrinks."""
    return re.sub(r"[^a-z]", "", complaint.partition("error:")[2])[:12] or complaint[:16]


def shrink(case: Case, complaint: str, file: Path, seconds: float) -> Case:
    """A simpler case that fails in the same way."""
    deadline = time.monotonic() + seconds

    def attempt(simpler: Case) -> None:
        nonlocal case
        if time.monotonic() < deadline and symptom(simpler.run(file)) == symptom(complaint):
            case = simpler

    if case.simplified:
        attempt(replace(case, simplified=False))
    for node in sorted(case.build().nodes, key=len):
        simpler = replace(case, pruned=case.pruned | {node})
        if len(simpler.build().text()) < len(case.build().text()):
            attempt(simpler)
    return case


def parse_seeds(text: str) -> range:
    first, _, last = text.partition("..")
    return range(int(first), int(last or first) + 1)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, help="where mask-run is (default: on the PATH)")
    amount = parser.add_mutually_exclusive_group()
    amount.add_argument("--seeds", type=parse_seeds, metavar="A..B", help="run these seeds")
    amount.add_argument("--minutes", type=float, default=1, help="run fresh seeds for so long")
    parser.add_argument("--kind", choices=GENERATORS, help="default: each seed runs both")
    parser.add_argument("--gpu", action="store_true", help="run on the GPU emulator")
    parser.add_argument(
        "--shrink", type=float, default=60, metavar="SECONDS", help="time for each failure"
    )
    parser.add_argument("--out", type=Path, help="where failures go (default: a new directory)")
    return parser.parse_args()


def fresh_seeds(minutes: float) -> Iterator[int]:
    deadline = time.monotonic() + 60 * minutes
    seeds = itertools.count(random.randrange(10**9))
    return itertools.takewhile(lambda _: time.monotonic() < deadline, seeds)


def main() -> int:
    arguments = parse_arguments()
    if arguments.bin:
        os.environ["PATH"] = f"{arguments.bin.resolve()}{os.pathsep}{os.environ['PATH']}"
    out: Path = arguments.out or Path(tempfile.mkdtemp(prefix="mask-fuzz-"))
    out.mkdir(parents=True, exist_ok=True)
    count = failures = 0
    for seed in arguments.seeds or fresh_seeds(arguments.minutes):
        for kind in [arguments.kind] if arguments.kind else GENERATORS:
            case, file = new_case(kind, seed, arguments.gpu), out / f"{kind}-{seed}.mlir"
            count += 1
            if not (complaint := case.run(file)):
                file.unlink()
                file.with_suffix(".simplified.mlir").unlink(missing_ok=True)
                continue
            failures += 1
            if arguments.shrink:
                complaint = shrink(case, complaint, file, arguments.shrink).run(file)
            print(f"{file}:", *complaint.splitlines()[:4], sep="\n  ", flush=True)
    if not arguments.out and not failures:
        out.rmdir()
    print(f"{count} programs, {failures} failed")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
