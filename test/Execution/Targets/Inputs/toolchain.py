"""Builds a program from MLIR and C for one target, and runs it natively or under qemu."""

import re
import subprocess
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Target:
    """How to compile for a CPU, and the machines on which that code must be right."""

    arch: str
    options: str
    emulated_cpus: tuple[str, ...] = ()
    # Whether it runs on AVX2, with instructions.c in the place of its dot products.
    emulates_dots: bool = False


def sve(*widths: int) -> tuple[str, ...]:
    """Names qemu's SVE CPUs with vectors of so many bits."""
    return tuple(f"max,sve-default-vector-length={bits // 8}" for bits in widths)


def rvv(*widths: int) -> tuple[str, ...]:
    """Names qemu's RISC-V CPUs with vectors of so many bits."""
    return tuple(f"rv64,v=true,vext_spec=v1.0,vlen={bits}" for bits in widths)


TARGETS = {
    "sse2": Target("x86_64", "cpu=x86-64"),
    "avx2": Target("x86_64", "cpu=x86-64-v3"),
    "avx512": Target("x86_64", "cpu=x86-64-v4"),
    "native": Target("x86_64", "cpu=native"),
    "neon": Target("aarch64", "", ("cortex-a72",)),
    "sve128": Target("aarch64", "features=+sve vector-bits=128", sve(128, 384)),
    "sve256": Target("aarch64", "features=+sve vector-bits=256", sve(256, 512)),
    "rvv128": Target("riscv64", "features=+v vector-bits=128", rvv(128, 256)),
    "rvv256": Target("riscv64", "features=+v vector-bits=256", rvv(256, 1024)),
    "sve": Target("aarch64", "features=+sve vector-bits=scalable", sve(128, 256, 384, 512, 1024)),
    "rvv": Target("riscv64", "features=+v vector-bits=scalable", rvv(128, 256, 512, 1024)),
    "sdot": Target("aarch64", "cpu=neoverse-n1", ("neoverse-n1",)),
    "i8mm": Target("aarch64", "features=+dotprod,+i8mm,+bf16", ("max",)),
    "sve256-i8mm": Target("aarch64", "features=+sve,+i8mm,+bf16 vector-bits=256", sve(256, 512)),
    "sve-i8mm": Target("aarch64", "features=+sve,+i8mm,+bf16 vector-bits=scalable", sve(128, 384)),
    "vnni": Target(
        "x86_64",
        "cpu=x86-64-v3 features=+avxvnni,+avx512bf16,+avx512vl vector-bits=256",
        emulates_dots=True,
    ),
}
UPSTREAM_LOWERING = (
    "--expand-strided-metadata",
    "--lower-affine",
    "--convert-scf-to-cf",
    "--convert-to-llvm",
    "--reconcile-unrealized-casts",
)


def capture(command: list[str], text: str = "") -> str:
    """Runs a command on `text`, and returns what it prints."""
    return subprocess.run(command, input=text, stdout=subprocess.PIPE, text=True, check=True).stdout


def translate(target: Target, module: str, options: str = "") -> str:
    """Returns the LLVM IR that Mask makes of a module."""
    options = f"triple={target.arch}-linux-gnu {target.options} {options}"
    lowered = capture(["mask-opt", f"--mask-lower-to-llvm={' '.join(options.split())}"], module)
    code = capture(["mlir-translate", "--mlir-to-llvmir"], lowered)
    if target.emulates_dots:
        code = re.sub(r"@llvm\.x86\.avx512\w*\.(vpdp\w+|dpbf16ps)\.256", r"@emulated_\1", code)
        code = re.sub(r'"target-features"="[^"]*"', '"target-features"=""', code)
    return code


def rename(module: str, prefix: str) -> str:
    """Lets several builds of a module be linked into one program."""
    return module.replace("func.func @", f"func.func @{prefix}_")


def translate_reference(module: str) -> str:
    """Returns the LLVM IR of plain loops, lowered by upstream's passes alone."""
    lowered = capture(["mask-opt", "--mask-lower-to-loops", *UPSTREAM_LOWERING], module)
    return capture(["mlir-translate", "--mlir-to-llvmir"], lowered)


def clang(target: Target) -> list[str]:
    """The compiler's command. It names no CPU, since Mask's output carries its own."""
    triple = f"--target={target.arch}-linux-gnu"
    return ["clang", triple, "-O2", "-fno-vectorize", "-fno-slp-vectorize", "-Wno-override-module"]


def link(target: Target, main: Path, cases: str, codes: list[str], scratch: Path) -> Path:
    """Builds a static program from LLVM IR and a C file, which includes `cases` as cases.inc."""
    scratch.mkdir(parents=True, exist_ok=True)
    (scratch / "cases.inc").write_text(cases)
    sources = [scratch / f"{number}.ll" for number in range(len(codes))]
    for source, code in zip(sources, codes, strict=True):
        source.write_text(code)
    program = scratch / main.stem
    flags = ["-fuse-ld=lld", "-static", f"-I{scratch}", "-lm", "-o", str(program)]
    if target.emulates_dots:
        flags = [str(Path(__file__).with_name("instructions.c")), "-march=x86-64-v3", *flags]
    capture([*clang(target), str(main), *map(str, sources), *flags])
    return program


def get_launchers(target: Target) -> list[list[str]]:
    """What goes before a program's name, for each machine that it is to run on."""
    return [[f"qemu-{target.arch}", "-cpu", cpu] for cpu in target.emulated_cpus] or [[]]


def run(launchers: list[list[str]], program: Path, *arguments: str) -> int:
    """Runs a program on each machine, and returns an exit status."""
    for launcher in launchers:
        if subprocess.run([*launcher, program, *arguments], check=False).returncode != 0:
            print("failed:", *launcher, program, *arguments)
            return 1
    return 0
