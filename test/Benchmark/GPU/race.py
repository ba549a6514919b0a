"""Races the kernels of this bundle against PyTorch and Triton, at aligned and ragged sizes."""

import argparse
import ctypes
import importlib.util
import math
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import NamedTuple

import torch
from device import ACCESSES, HERE, Function, find_chips, library_name, pack

Contestant = Callable[[], torch.Tensor]
ROUNDS = 15
BATCH = 10


class Kernel(NamedTuple):
    # The dimensions of each argument, as letters. The last argument is the output.
    shapes: tuple[str, ...]
    # Each aligned size follows its ragged neighbors. The numbers are m, n, k and b.
    sizes: list[tuple[int, ...]]
    peer: Callable[..., torch.Tensor]
    # Whether it is on tensors, and so also returns its output.
    returns: bool = False
    dtype: torch.dtype = torch.float32


MATRICES: list[tuple[int, ...]] = [(32765, 1021), (32768, 1024), (8191, 4093), (8192, 4096)]
PRODUCTS: list[tuple[int, ...]] = [(4093, 4091, 4089), (4088, 4088, 4088), (4096, 4096, 4096)]
KERNELS = {
    "add": Kernel(
        ("m", "m", "m"), [(2**26 - 3,), (2**26,)], lambda a, b, c: torch.add(a, b, out=c)
    ),
    "row_sums": Kernel(("mn", "m"), MATRICES, lambda a, c: torch.sum(a, 1, out=c)),
    "softmax": Kernel(("mn", "mn"), MATRICES, lambda a, _: torch.softmax(a, 1), returns=True),
    "layer_norm": Kernel(
        ("mn", "n", "n", "mn"),
        MATRICES,
        lambda a, scale, shift, _: torch.layer_norm(a, scale.shape, scale, shift),
        returns=True,
    ),
    "matmul": Kernel(("mk", "kn", "mn"), PRODUCTS, lambda a, b, c: torch.mm(a, b, out=c)),
    "matmul_f16": Kernel(
        ("mk", "kn", "mn"), PRODUCTS, lambda a, b, _: torch.mm(a, b), dtype=torch.float16
    ),
    "attention": Kernel(
        ("bmk", "bnk", "bnk", "bmk"),
        [(1021, 1021, 64, 96), (1024, 1024, 64, 96)],
        lambda q, k, v, _: torch.softmax(q @ k.mT * 0.125, 2) @ v,
        returns=True,
        dtype=torch.float16,
    ),
}


def find_function(name: str, chip: str, access: str) -> Function:
    for path in HERE.glob(library_name("*-kernels", chip, access)):
        with suppress(AttributeError):
            return ctypes.CDLL(str(path))[f"_mlir_ciface_{name}"]
    sys.exit(f"this bundle has no @{name} for chip={chip} access={access}")


def bind(function: Function, kernel: Kernel, arrays: list[torch.Tensor]) -> Contestant:
    result, *descriptors = (
        pack([x.data_ptr(), x.data_ptr(), 0, *x.shape, *x.stride()]) for x in (arrays[-1], *arrays)
    )
    arguments = [result] * kernel.returns + descriptors

    def call() -> torch.Tensor:
        function(*arguments)
        return arrays[-1]

    call()
    if result[1] != arrays[-1].data_ptr():
        sys.exit("a kernel did not return its destination")
    return call


def check(name: str, contestant: Contestant, output: torch.Tensor, expected: torch.Tensor) -> None:
    output.fill_(math.nan)
    actual = contestant()
    tolerance = 2e-3 if actual.dtype == torch.float16 else 1e-4
    if name.startswith("attention"):
        # Its weights are rounded to halves.
        tolerance = 5e-3
    if not (actual - expected).abs().max() <= tolerance * expected.abs().max():
        sys.exit(f"{name} gives a wrong result")


def measure(contestants: dict[str, Contestant]) -> dict[str, float]:
    """Seconds a call. Mask's functions wait for the card, so each of the others does too."""
    best = dict.fromkeys(contestants, math.inf)
    for _ in range(ROUNDS):
        for name, contestant in contestants.items():
            start = time.perf_counter()
            for _ in range(BATCH):
                contestant()
                if name != "Mask":
                    torch.cuda.synchronize()
            best[name] = min(best[name], (time.perf_counter() - start) / BATCH)
    return best


def race(name: str, function: Function, size: tuple[int, ...]) -> dict[str, float]:
    kernel, extents = KERNELS[name], dict(zip("mnkb", size, strict=False))
    *shapes, last = ([extents[dim] for dim in shape] for shape in kernel.shapes)
    arrays = [torch.randn(shape, dtype=kernel.dtype, device="cuda") for shape in shapes]
    arrays.append(torch.empty(last, device="cuda"))
    contestants: dict[str, Contestant] = {
        "Mask": bind(function, kernel, arrays),
        "PyTorch": partial(kernel.peer, *arrays),
    }
    if importlib.util.find_spec("triton"):
        import triton_peers

        if name in triton_peers.KERNELS:
            contestants["Triton"] = partial(triton_peers.launch, name, *arrays)
    expected = kernel.peer(*(array.double() for array in arrays))
    for label, contestant in contestants.items():
        check(f"{name} at {size}: {label}", contestant, arrays[-1], expected)
    return measure(contestants)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kernel", action="append", choices=KERNELS, help="default: all")
    parser.add_argument("--access", choices=ACCESSES, default="auto")
    args = parser.parse_args()

    chip = find_chips()[-1]
    print(f"{torch.cuda.get_device_name()}, chip={chip} access={args.access}")
    print("Under each peer is its time over Mask's: above 1, Mask is faster.")
    row = "{:12}{:>20}{:>10}{:>9}{:>9}".format
    print(row("kernel", "m x n x k x b", "Mask, us", "PyTorch", "Triton"))
    for name in args.kernel or KERNELS:
        function = find_function(name, chip, args.access)
        for size in KERNELS[name].sizes:
            times = race(name, function, size)
            ratios = [
                f"{times[peer] / times['Mask']:.2f}" if peer in times else "-"
                for peer in ("PyTorch", "Triton")
            ]
            microseconds = f"{times['Mask'] * 1e6:.1f}"
            print(row(name, "x".join(map(str, size)), microseconds, *ratios), flush=True)


if __name__ == "__main__":
    main()
