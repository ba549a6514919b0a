"""Writes a folder that checks and times Mask's kernels on a machine with an NVIDIA card."""

import argparse
import gzip
import itertools
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from device import ACCESSES, CHIPS, RUNTIME, library_name

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[2]
SCRIPTS = ("check.py", "device.py", "race.py", "triton_peers.py")
MAX_BYTES = 40 << 20


def run(*command: str | Path, stdin: bytes = b"") -> bytes:
    done = subprocess.run(command, input=stdin, stdout=subprocess.PIPE, cwd=ROOT)
    if done.returncode != 0:
        sys.exit(f"gpu-bundle: failed: {shlex.join(map(str, command))}")
    return done.stdout


def compile_library(folder: Path, source: str, name: str, chip: str, access: str) -> None:
    pipeline = f"--mask-lower-to-nvvm=chip={chip} access={access} format=ptx"
    lowered = run("mask-opt", source, "--llvm-request-c-wrappers", pipeline, "--emit-bytecode")
    code = run("mlir-translate", "--mlir-to-llvmir", stdin=lowered)
    # A function must call its own library's functions, whatever their names.
    link = ("-shared", "-s", "-Wl,-Bsymbolic,-rpath,$ORIGIN", folder / RUNTIME, "-lm")
    output = folder / library_name(name, chip, access)
    flags = ("-O2", "-fPIC", "-Wno-override-module")
    run("clang", *flags, "-xir", "-", "-xnone", *link, "-o", output, stdin=code)


def write_bundle(folder: Path, args: argparse.Namespace) -> None:
    for file in (args.runtime, *(HERE / script for script in SCRIPTS)):
        shutil.copy(file, folder)
    calls = [shlex.split(line) for line in args.kernels.read_text().splitlines() if line.strip()]
    sources = dict.fromkeys(call[0] for call in calls)
    names = {source: f"{i}-{Path(source).stem}" for i, source in enumerate(sources)}

    def export(source: str) -> None:
        commands = [("mask-run", *call, "--export") for call in calls if call[0] == source]
        lines = b"".join(run(*command, f"--max-cases={args.cases}") for command in commands)
        (folder / f"{names[source]}.json.gz").write_bytes(gzip.compress(lines))

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        jobs = [pool.submit(export, source) for source in sources]
        jobs += [
            pool.submit(compile_library, folder, source, names[source], chip, access)
            for source, chip, access in itertools.product(
                sources, args.chip or CHIPS, args.access or ACCESSES
            )
        ]
        for job in jobs:
            job.result()


def main() -> None:
    parser = argparse.ArgumentParser(prog="tools/dev gpu-bundle", description=__doc__)
    parser.add_argument("folder", type=Path, help="must not exist")
    parser.add_argument("--runtime", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--chip", action="append", choices=CHIPS, help="default: all")
    parser.add_argument("--access", action="append", choices=ACCESSES, help="default: all")
    parser.add_argument(
        "--kernels", type=Path, default=HERE / "kernels.txt", help="mask-run's arguments, by line"
    )
    parser.add_argument("--cases", type=int, default=16, help="sizes to check for each kernel")
    args = parser.parse_args()

    folder: Path = args.folder.resolve()
    if folder.exists() or not folder.parent.is_dir():
        sys.exit(f"gpu-bundle: {folder} must be a new name in an existing folder")
    with tempfile.TemporaryDirectory(dir=folder.parent) as temporary:
        draft = Path(temporary, "bundle")
        draft.mkdir()
        write_bundle(draft, args)
        size = sum(file.stat().st_size for file in draft.iterdir())
        if size >= MAX_BYTES:
            sys.exit(f"gpu-bundle: {size >> 20} MiB is too much; use fewer --cases or kernels")
        draft.rename(folder)
    print(f"wrote {folder}, {size / 2**20:.1f} MiB; on the card, run check.py, then race.py")


if __name__ == "__main__":
    main()
