"""Compiles each file to PTX, and passes that to ptxas, which must have nothing to say."""

import argparse
import re
import subprocess
import sys
import tempfile
from pathlib import Path


def unescape(text: bytes) -> bytes:
    """The value of an MLIR string."""
    return re.sub(
        rb"\\(\\|[0-9A-F]{2})", lambda m: m[1] if m[1] == b"\\" else bytes([int(m[1], 16)]), text
    )


def assembles(file: str, options: str, scratch: Path) -> bool:
    command = ["mask-opt", file, f"--mask-lower-to-nvvm={options}"]
    lowered = subprocess.run(command, stdout=subprocess.PIPE).stdout
    objects = re.findall(rb'assembly = "([^"]*)"', lowered)
    for text in objects:
        ptx = unescape(text).rstrip(b"\0")
        (scratch / "kernel.ptx").write_bytes(ptx)
        chip = re.findall(rb"\.target (\w+)", ptx)[0].decode()
        command = ["ptxas", "-O3", "--warn-on-spills", f"-arch={chip}", "kernel.ptx"]
        done = subprocess.run(command, cwd=scratch, stderr=subprocess.PIPE, text=True)
        if done.returncode != 0 or done.stderr:
            print(done.stderr, file=sys.stderr)
            return False
    return bool(objects)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+")
    parser.add_argument("--options", required=True, help="of --mask-lower-to-nvvm")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        failed = [file for file in args.files if not assembles(file, args.options, Path(scratch))]
    if failed:
        sys.exit(f"no PTX that ptxas accepts from: {' '.join(failed)}")


if __name__ == "__main__":
    main()
