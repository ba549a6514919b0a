"""The lit suite. docs/development.md lists its features and substitutions."""

import ctypes.util
import os
import platform
import shutil
import sys
from pathlib import Path
from typing import Any

import lit.formats

config: Any = globals()["config"]
lit_config: Any = globals()["lit_config"]

config.name = "Mask"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir", ".test"]
config.excludes = ["Inputs"]
config.test_source_root = str(Path(config.mask_source_dir, "test"))
config.test_exec_root = str(Path(config.mask_binary_dir, "test"))

config.environment["PATH"] = os.pathsep.join(
    [f"{config.mask_binary_dir}/bin", config.llvm_tools_dir, os.environ["PATH"]]
)
config.substitutions += [
    ("%{source}", config.mask_source_dir),
    ("%{build}", config.mask_binary_dir),
    ("%{llvm}", str(Path(config.llvm_tools_dir).parent)),
    ("%{python}", sys.executable),
    # AddressSanitizer reserves terabytes of addresses, so it caps the memory in use instead.
    (
        "%{capped}",
        "env ASAN_OPTIONS=hard_rss_limit_mb=4096"
        if config.mask_sanitize
        else f"prlimit --as={4 << 30}",
    ),
]

HOST_FEATURES = {
    "host-avx2": {"avx2", "fma", "f16c", "bmi2"},
    "host-avx512": {"avx512f", "avx512bw", "avx512dq", "avx512vl"},
}
cpu_flags = set(Path("/proc/cpuinfo").read_text().split())
config.available_features.add(f"host-{platform.machine()}")
config.available_features.update(
    name for name, flags in HOST_FEATURES.items() if flags <= cpu_flags
)

if lit_config.params.get("slow"):
    config.available_features.add("slow")
if config.mask_sanitize:
    config.available_features.add("sanitizers")
if shutil.which("g++"):
    config.available_features.add("gcc")

# The Python that the package was built for.
if config.mask_python:
    config.available_features.add("python-package")
    config.environment["PYTHONPATH"] = f"{config.mask_binary_dir}/python"
    config.substitutions.append(("%{package-python}", config.mask_python))
    config.substitutions.append(("%{package-bin}", str(Path(config.mask_python).parent)))

# The parts of the CUDA toolkit, which MLIR finds through these variables.
cuda_root = os.environ.get("CUDA_ROOT") or os.environ.get("CUDA_HOME") or ""
config.environment["CUDA_ROOT"] = cuda_root
config.substitutions.append(("%{cuda}", cuda_root))
if cuda_root and Path(cuda_root, "nvvm/libdevice/libdevice.10.bc").exists():
    config.available_features.add("libdevice")
if cuda_root and Path(cuda_root, "include/cuda.h").exists():
    config.available_features.add("cuda-headers")
if shutil.which("ptxas"):
    config.available_features.add("ptxas")

if Path("/usr/include/hwy").exists() and ctypes.util.find_library("openblas"):
    config.available_features.add("benchmark-peers")

# A cross test needs the emulator and a C library to link with.
for arch in ("aarch64", "riscv64"):
    if shutil.which(f"qemu-{arch}") and Path(f"/usr/{arch}-linux-gnu/lib/libc.a").exists():
        config.available_features.add(f"qemu-{arch}")
