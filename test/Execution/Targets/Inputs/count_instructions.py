"""Counts the instructions that one scalable binary runs at 128 bits and at 512, under qemu."""

import argparse
import json
import sys
from pathlib import Path

import toolchain
from remote import Record, Server
from run_kernels import build

SIZES = {
    "add": ["10007"] * 3,
    "softmax": ["9x1021"] * 2,
    "matmul": ["23x29", "29x251", "23x251"],
}
MOST_SHARE = 0.35


def count(command: list[str], function: int, case: Record, log: Path) -> int:
    """qemu names the function of each instruction that it logs."""
    trace = ["-singlestep", "-d", "exec,nochain", "-D", str(log)]
    server = Server([*command[:-1], *trace, command[-1]])
    if problem := next(server.run(function, case, at_end=True), None):
        sys.exit(problem)
    server.close()
    return log.read_text().count("auto_")


def main() -> int:
    """Returns the exit status."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scratch", type=Path, help="a directory for the files made")
    parser.add_argument("module", type=Path)
    parser.add_argument("target", choices=("sve", "rvv"))
    args = parser.parse_args()
    target = toolchain.TARGETS[args.target]
    cpus = getattr(toolchain, args.target)(128, 512)
    program = build(target, args.module, list(SIZES), ["auto"], args.scratch)

    passed = True
    for function, (name, shapes) in enumerate(SIZES.items()):
        export = ["mask-run", str(args.module), f"--entry={name}", "--export"]
        [case] = json.loads(toolchain.capture(export + [f"--arg={x}" for x in shapes]))["cases"]
        narrow, wide = (
            count(
                [f"qemu-{target.arch}", "-cpu", cpu, str(program)],
                function,
                case,
                args.scratch / "log",
            )
            for cpu in cpus
        )
        print(f"{name}: {narrow} at 128 bits, {wide} at 512: {wide / narrow:.2f}")
        passed &= 0 < wide <= MOST_SHARE * narrow
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
