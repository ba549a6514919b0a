"""Fails if a masked access became a branch per lane in an innermost loop."""

import argparse
import re
import sys
from pathlib import Path

import toolchain


def find_lane_branches(assembly: str) -> list[str]:
    """Names the innermost loops that hold a block of an expanded masked access."""
    # LLVM's comments name each block, and the loop that it heads or lies in.
    innermost, branching = set(), set()
    for block in re.split(r"^(?=\.LBB|(?://|#) %bb\.)", assembly, flags=re.MULTILINE):
        header = re.match(r"\.L(BB\w+):", block)
        member = re.search(r"in Loop: Header=(\w+)", block)
        if header and "This Inner Loop Header" in block:
            innermost.add(header[1])
        if member and re.search(r"%cond\.(load|store)", block):
            branching.add(member[1])
    return sorted(innermost & branching)


def main() -> int:
    """Returns the exit status."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("module", type=Path)
    parser.add_argument("targets", nargs="+", choices=toolchain.TARGETS)
    parser.add_argument("--strategy", default="auto")
    args = parser.parse_args()
    status = 0
    for name in args.targets:
        target = toolchain.TARGETS[name]
        code = toolchain.translate(target, args.module.read_text(), f"strategy={args.strategy}")
        flags = ["-fno-discard-value-names", "-S", "-x", "ir", "-", "-o", "-"]
        if loops := find_lane_branches(toolchain.capture([*toolchain.clang(target), *flags], code)):
            print(f"{name}: a branch per lane in", *loops)
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
