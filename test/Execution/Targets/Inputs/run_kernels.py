"""Runs the functions of a module on one target, against the reference and with guard pages.

A comment `// mask-run: OPTIONS` above each function gives its arguments and sizes.
"""

import argparse
import json
import re
import shlex
import sys
from pathlib import Path

import toolchain
from remote import Record, Server

HERE = Path(__file__).parent
STRATEGIES = ("auto", "mask", "peel", "overlap", "pad", "pad-mask")


def export(file: Path, only: str) -> list[Record]:
    """The inputs and the reference's outputs, for each function and each of its comments."""
    kernels = []
    for lines, name in re.findall(r"((?:// mask-run: .*\n)+)func.func @(\w+)", file.read_text()):
        for line in lines.splitlines() if re.search(only, name) else []:
            options = shlex.split(line.removeprefix("// mask-run: "))
            command = ["mask-run", str(file), f"--entry={name}", "--export", "--max-cases=16"]
            kernels.append(json.loads(toolchain.capture(command + options)))
    return kernels


def build(
    target: toolchain.Target, file: Path, names: list[str], strategies: list[str], scratch: Path
) -> Path:
    """A server that has all `names` under the first strategy, then under the next."""
    module = toolchain.capture(["mask-opt", str(file), "--llvm-request-c-wrappers"])
    for name in set(re.findall(r"func.func @(\w+)", module)) - set(names):
        module = module.replace(f"func.func @{name}(", f"func.func private @{name}(")
    module = toolchain.capture(["mask-opt", "--symbol-dce"], module)
    codes, table = [], ""
    for strategy in strategies:
        prefix = strategy.replace("-", "_")
        renamed = toolchain.rename(module, prefix)
        codes.append(toolchain.translate(target, renamed, f"strategy={strategy}"))
        table += "".join(f"CASE({prefix}_{name})\n" for name in names)
    return toolchain.link(target, HERE / "server.c", table, codes, scratch)


def replay(command: list[str], kernels: list[Record], strategies: list[str]) -> bool:
    """Whether all cases are right on one machine. Prints the first that is not."""
    names = list(dict.fromkeys(kernel["entry"] for kernel in kernels))
    server = Server(command)
    for number, strategy in enumerate(strategies):
        for kernel in kernels:
            function = number * len(names) + names.index(kernel["entry"])
            for case in kernel["cases"]:
                try:
                    problems = [x for end in (True, False) for x in server.run(function, case, end)]
                except ChildProcessError as error:
                    problems = [str(error)]
                if problems:
                    print(*command, f"@{kernel['entry']}", strategy, case["sizes"], problems[0])
                    return False
    server.close()
    return True


def main() -> int:
    """Returns the exit status."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scratch", type=Path, help="a directory for the files made")
    parser.add_argument("module", type=Path)
    parser.add_argument("targets", nargs="+", choices=toolchain.TARGETS)
    parser.add_argument("--all-strategies", action="store_true")
    parser.add_argument("--only", default="", help="the functions whose name matches this")
    args = parser.parse_args()
    strategies = list(STRATEGIES if args.all_strategies else STRATEGIES[:1])

    kernels = export(args.module, args.only)
    names = list(dict.fromkeys(kernel["entry"] for kernel in kernels))
    if not names:
        parser.error("no function has a comment with its arguments")
    for target in (toolchain.TARGETS[name] for name in args.targets):
        program = build(target, args.module, names, strategies, args.scratch)
        for launcher in toolchain.get_launchers(target):
            if not replay([*launcher, str(program)], kernels, strategies):
                return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
