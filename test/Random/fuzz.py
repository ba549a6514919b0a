#!/usr/bin/env python3
"""Runs random programs through Mask and through the oracles, and shrinks those that differ.

A seed fixes the program, its options and its data. docs/development.md has the details.
"""

import argparse
import itertools
import os
import random
import re
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from cases import GENERATORS, Case, new_case, oracle_file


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

    if case.extra_passes:
        attempt(replace(case, extra_passes=False))
    if case.optimized:
        attempt(replace(case, optimized=False))
    for node in sorted(case.build().nodes, key=len):
        simpler = replace(case, pruned=case.pruned | {node})
        if len(simpler.build().text()) < len(case.build().text()):
            attempt(simpler)
    return case


def check(case: Case, out: Path, seconds: float) -> bool:
    """Runs `case`. A failure is printed, and stays in `out` after `seconds` of shrinking."""
    file = out / f"{case.kind}-{case.seed}.mlir"
    if not (complaint := case.run(file)):
        file.unlink()
        oracle_file(file).unlink(missing_ok=True)
        return True
    if seconds:
        complaint = shrink(case, complaint, file, seconds).run(file)
    print("\n  ".join([f"{file}:", *complaint.splitlines()[:4]]), flush=True)
    return False


def parse_seeds(text: str) -> range:
    first, _, last = text.partition("..")
    return range(int(first), int(last or first) + 1)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, help="where mask-run is (default: on the PATH)")
    amount = parser.add_mutually_exclusive_group()
    amount.add_argument("--seeds", type=parse_seeds, metavar="A..B", help="run these seeds")
    amount.add_argument("--minutes", type=float, default=1, help="run fresh seeds for so long")
    parser.add_argument("--kind", choices=GENERATORS, help="default: each seed runs all")
    for path, where in {"gpu": "on the GPU emulator", "nd-vector": "through n-D vectors"}.items():
        parser.add_argument(
            f"--{path}", action="store_const", dest="path", const=path, help=f"run all {where}"
        )
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="programs at a time")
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
    seeds = iter(arguments.seeds or fresh_seeds(arguments.minutes))
    passed: list[bool] = []

    def work(_: int) -> None:
        for seed in seeds:
            for kind in [arguments.kind] if arguments.kind else GENERATORS:
                passed.append(check(new_case(kind, seed, arguments.path), out, arguments.shrink))
                if len(passed) % 1000 == 0:
                    print(
                        f"{len(passed)} programs so far, {passed.count(False)} failed", flush=True
                    )

    with ThreadPoolExecutor(arguments.jobs) as pool:
        list(pool.map(work, range(arguments.jobs)))
    if not arguments.out and all(passed):
        out.rmdir()
    print(f"{len(passed)} programs, {passed.count(False)} failed")
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
