"""Compiles linalg and tile programs for this machine, and calls them on arrays."""

import os
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from . import _compiler, _native
from ._compiler import CompileError, Option, Source
from ._native import CallError, Function

__all__ = ["IR", "CallError", "CompileError", "Function", "Module", "compile", "load", "lower"]


class Module:
    """Machine code. Each public function is `module.name`, and also `module["name"]`."""

    def __init__(self, executable: _native.Executable, remarks: tuple[str, ...] = ()) -> None:
        self._executable = executable
        self._functions = {function.name: function for function in executable.functions()}
        self.remarks = remarks
        # An attribute of the instance is found several times faster than `__getattr__` is.
        taken = set(dir(self))
        vars(self).update({k: f for k, f in self._functions.items() if k not in taken})

    def __getitem__(self, name: str) -> Function:
        return self._functions[name]

    def __getattr__(self, name: str) -> Function:
        names = ", ".join(self._functions)
        raise AttributeError(f"the module has no public function {name!r}; it has {names}")

    def __iter__(self) -> Iterator[str]:
        return iter(self._functions)

    def __repr__(self) -> str:
        return f"<mask_mlir.Module with {', '.join(self._functions)}>"

    def __reduce__(self) -> tuple[Callable[[bytes], "Module"], tuple[bytes]]:
        return load, (self._executable.to_bytes(),)

    def save(self, path: "str | os.PathLike[str]") -> None:
        """Writes what `load` reads. The file is replaced whole or not at all."""
        target = Path(path).resolve()
        with tempfile.TemporaryDirectory(dir=target.parent) as folder:
            draft = Path(folder, "draft")
            draft.write_bytes(self._executable.to_bytes())
            draft.replace(target)


class IR(str):
    """The text of a module, with the remarks of the passes that made it."""

    remarks: tuple[str, ...] = ()


def compile(source: Source, **options: Option) -> Module:
    """Compiles text, bytecode, a file, or a module of any MLIR's Python bindings.

    The options are those of `mask-lower-to-llvm`, with `_` for `-`. The default CPU is this one.
    """
    return Module(*_compiler.run(_native.compile, source, _compiler.spell_options(options)))


def lower(source: Source, pipeline: str) -> IR:
    """Runs passes of Mask or of MLIR: `"mask-lower-to-vector{cpu=native},cse"`, or as flags."""
    text, remarks = _compiler.run(_native.lower, source, _compiler.spell_pipeline(pipeline))
    result = IR(text)
    result.remarks = remarks
    return result


def load(saved: "str | os.PathLike[str] | bytes") -> Module:
    """Loads a saved module without compiling. It is machine code: load only what you trust."""
    return Module(_native.load(saved if isinstance(saved, bytes) else Path(saved).read_bytes()))
