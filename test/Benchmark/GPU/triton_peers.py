"""Triton's side of the race. A program holds one whole row, as in Triton's tutorials."""

# Triton's decorator has no types, and it would act on any other annotation.
# mypy: allow-untyped-decorators, allow-untyped-defs, allow-incomplete-defs
# ruff: noqa: ANN001, ANN202

import torch
import triton
import triton.language as tl


@triton.jit
def _add(a, b, c, n, size: tl.constexpr):
    i = tl.program_id(0) * size + tl.arange(0, size)
    tl.store(c + i, tl.load(a + i, i < n) + tl.load(b + i, i < n), i < n)


@triton.jit
def _row_sums(a, c, n, size: tl.constexpr):
    i, j = tl.program_id(0), tl.arange(0, size)
    tl.store(c + i, tl.sum(tl.load(a + i * n + j, j < n, 0.0)))


@triton.jit
def _softmax(a, c, n, size: tl.constexpr):
    i, j = tl.program_id(0), tl.arange(0, size)
    x = tl.load(a + i * n + j, j < n, float("-inf"))
    powers = tl.exp(x - tl.max(x))
    tl.store(c + i * n + j, powers / tl.sum(powers), j < n)


@triton.jit
def _layer_norm(a, scale, shift, c, n, size: tl.constexpr):
    i, j = tl.program_id(0), tl.arange(0, size)
    x = tl.load(a + i * n + j, j < n, 0.0)
    centered = tl.where(j < n, x - tl.sum(x) / n, 0.0)
    normal = centered * tl.rsqrt(tl.sum(centered * centered) / n + 1e-5)
    tl.store(c + i * n + j, normal * tl.load(scale + j, j < n) + tl.load(shift + j, j < n), j < n)


KERNELS = {"add": _add, "row_sums": _row_sums, "softmax": _softmax, "layer_norm": _layer_norm}


def launch(kernel: str, *arrays: torch.Tensor) -> torch.Tensor:
    """Writes the last array, and returns it."""
    n = arrays[0].shape[-1]
    size = 1024 if kernel == "add" else triton.next_power_of_2(n)
    programs = triton.cdiv(n, size) if kernel == "add" else arrays[0].shape[0]
    KERNELS[kernel][(programs,)](*arrays, n, size, num_warps=min(max(size // 512, 4), 16))
    return arrays[-1]
