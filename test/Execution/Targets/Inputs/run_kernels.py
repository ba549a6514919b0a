"""Runs kernels.mlir under every strategy on one target, against the reference."""

import argparse
import re
import subprocess
import sys
from pathlib import Path

import toolchain

HERE = Path(__file__).parent
STRATEGIES = ("auto", "mask", "peel", "overlap", "pad", "pad-mask")
UPSTREAM_LOWERING = (
    "--expand-strided-metadata",
    "--lower-affine",
    "--convert-scf-to-cf",
    "--convert-to-llvm",
    "--reconcile-unrealized-casts",
)


def rename(module: str, prefix: str) -> str:
    """Lets several builds of a module be linked into one program."""
    return module.replace("func.func @", f"func.func @{prefix}_")


def translate_reference(module: str) -> str:
    """Returns the LLVM IR of plain loops, lowered by upstream's passes alone."""
    lowered = toolchain.capture(["mask-opt", "--mask-lower-to-loops", *UPSTREAM_LOWERING], module)
    return toolchain.capture(["mlir-translate", "--mlir-to-llvmir"], lowered)


def list_cases(module: str) -> str:
    """Returns the table that guarded.c includes."""
    table = ""
    for shapes, name, signature in re.findall(r"// shapes: (.*)\nfunc.func @(\w+)(.*)", module):
        elements = re.findall(r"x([fi]\d+)>", signature)
        arguments = ", ".join(
            f'{{"{shape}", k{element.upper()}}}'
            for shape, element in zip(shapes.split(), elements, strict=True)
        )
        for strategy in STRATEGIES:
            table += f"CASE({name}, {strategy.replace('-', '_')}, {arguments})\n"
    return table


def main() -> int:
    """Returns the exit status."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target", choices=toolchain.TARGETS)
    parser.add_argument("scratch", type=Path, help="a directory for the files made")
    args = parser.parse_args()
    target = toolchain.TARGETS[args.target]
    module = (HERE / "kernels.mlir").read_text()

    builds = {"reference": translate_reference(rename(module, "reference"))}
    for strategy in STRATEGIES:
        prefix = strategy.replace("-", "_")
        builds[prefix] = toolchain.translate(target, rename(module, prefix), f"strategy={strategy}")
    args.scratch.mkdir(parents=True, exist_ok=True)
    (args.scratch / "cases.inc").write_text(list_cases(module))
    sources = [args.scratch / f"{prefix}.ll" for prefix in builds]
    for source, code in zip(sources, builds.values(), strict=True):
        source.write_text(code)

    program = args.scratch / "guarded"
    toolchain.link(target, [HERE / "guarded.c", *sources], program)
    for launcher in toolchain.get_launchers(target):
        if subprocess.run([*launcher, program], check=False).returncode != 0:
            print("failed:", *launcher, program)
            return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
