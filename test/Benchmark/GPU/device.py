"""What the scripts of a bundle share: its files' names, and the card."""

import ctypes
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

HERE = Path(__file__).resolve().parent
RUNTIME = "libMaskCUDARuntime.so"
CHIPS = ("sm_80", "sm_90a")
ACCESSES = ("auto", "pointer", "block")
# CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR
MAJOR_VERSION = 75

# A function of a compiled library.
Function = Callable[..., object]


def pack(words: Sequence[int]) -> "ctypes.Array[ctypes.c_int64]":
    """A memref descriptor."""
    return (ctypes.c_int64 * len(words))(*words)


def library_name(source: str, chip: str, access: str) -> str:
    return f"{source}.{chip}.{access}.so"


def find_chips() -> list[str]:
    """The chips whose code the first card runs, the best one last."""
    try:
        driver = ctypes.CDLL("libcuda.so.1")
    except OSError as error:
        sys.exit(f"cannot load the CUDA driver: {error}")
    device, major = ctypes.c_int(), ctypes.c_int()
    if status := (
        driver.cuInit(0)
        or driver.cuDeviceGet(ctypes.byref(device), 0)
        or driver.cuDeviceGetAttribute(ctypes.byref(major), MAJOR_VERSION, device)
    ):
        sys.exit(f"the CUDA driver finds no card: error {status}")
    if major.value < 8:
        sys.exit("the card is older than sm_80")
    # Code for sm_90a runs on that chip alone.
    return list(CHIPS[: 2 if major.value == 9 else 1])


class Memory:
    """The card's memory, through Mask's runtime."""

    def __init__(self) -> None:
        self.runtime = ctypes.CDLL(str(HERE / RUNTIME))
        address, size = ctypes.c_void_p, ctypes.c_size_t
        self.runtime.mgpuMemAlloc.restype = size
        self.runtime.mgpuMemAlloc.argtypes = [size, address, ctypes.c_bool]
        self.runtime.mgpuMemFree.argtypes = [address, address]
        self.runtime.mgpuMemcpy.argtypes = [address, address, size, address]

    def allocate(self, size: int) -> int:
        return int(self.runtime.mgpuMemAlloc(size, None, False))

    def free(self, address: int) -> None:
        self.runtime.mgpuMemFree(address, None)

    def write(self, address: int, data: bytes) -> None:
        self.runtime.mgpuMemcpy(address, data, len(data), None)
        self.runtime.mgpuStreamSynchronize(None)

    def read(self, address: int, size: int) -> bytes:
        data = ctypes.create_string_buffer(size)
        self.runtime.mgpuMemcpy(data, address, size, None)
        self.runtime.mgpuStreamSynchronize(None)
        return data.raw
