"""Turns sources, options and pipelines into what the extension takes, and its messages back."""

import os
import re
import shlex
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Protocol, TypeVar, Union


class _HasOperation(Protocol):
    """A module or an op of any MLIR's Python bindings."""

    @property
    def operation(self) -> object: ...


Source = Union[str, bytes, bytearray, memoryview, "os.PathLike[str]", _HasOperation]
Option = str | int | bool | Sequence[int | str]
_Result = TypeVar("_Result")

_UNNAMED = b"<source>"
_PLACE = re.compile(r'"((?:[^"\\]|\\.)*)":(\d+):(\d+)')


class CompileError(Exception):
    """The source, an option or a pipeline is wrong. Each line starts with its place."""


def _read(source: Source) -> tuple[bytes, bytes]:
    """The bytes, and the name that messages give them."""
    if isinstance(source, bytes | bytearray | memoryview):
        return bytes(source), _UNNAMED
    if isinstance(source, os.PathLike) or (
        isinstance(source, str) and re.fullmatch(r".*\.mlir(bc)?", source)
    ):
        return Path(source).read_bytes(), os.fsencode(source)
    if isinstance(source, str):
        return source.encode(), _UNNAMED
    # Text passes between versions of MLIR more often than bytecode does.
    get_asm = getattr(getattr(source, "operation", None), "get_asm", None)
    if not get_asm:
        kinds = "text, bytecode, a path or an MLIR module"
        raise TypeError(f"the source must be {kinds}, but is a {type(source).__name__}")
    located = get_asm(enable_debug_info=True)
    # With no lines of the model to name, messages name those of the printed module.
    return (located if _PLACE.search(located) else get_asm()).encode(), _UNNAMED


def _format(severity: str, place: str, text: str) -> str:
    found = _PLACE.search(place)
    if not found or found[2] == "0":
        return f"{severity}: {text}"
    return f"{found[1]}:{found[2]}:{found[3]}: {severity}: {text}"


def run(
    step: Callable[[bytes, bytes, bytes], tuple[_Result | None, list[tuple[str, str, str]]]],
    source: Source,
    request: str,
) -> tuple[_Result, tuple[str, ...]]:
    """The result of a function of the extension, and the remarks."""
    result, messages = step(*_read(source), request.encode())
    # MLIR adds a note with the whole op, which may hold a network and its weights.
    lines = [
        (severity, _format(severity, place, text))
        for severity, place, text in messages
        if not text.startswith("see current operation")
    ]
    if result is None:
        raise CompileError("\n".join(line for severity, line in lines if severity != "remark"))
    for severity, line in lines:
        if severity == "warning":
            warnings.warn(line, stacklevel=3)
    return result, tuple(line for severity, line in lines if severity == "remark")


def spell_options(options: dict[str, Option]) -> str:
    words = []
    for name, value in options.items():
        items = [value] if isinstance(value, str) or not isinstance(value, Sequence) else value
        text = ",".join(str(x).lower() if isinstance(x, bool) else str(x) for x in items)
        if not re.fullmatch(r"[\w-]+", name) or not re.fullmatch(r"[\w.,+-]*", text):
            raise CompileError(f"error: the option {name} cannot be {value!r}")
        if text:
            words.append(f"{name.replace('_', '-')}={text}")
    return " ".join(words)


def spell_pipeline(pipeline: str) -> str:
    """MLIR's own spelling with its anchor, from that or from the flags of `mask-opt`."""
    pipeline = pipeline.strip()
    if pipeline.startswith("-"):
        try:
            flags = [flag.lstrip("-").partition("=") for flag in shlex.split(pipeline)]
        except ValueError as error:
            raise CompileError(f"error: invalid pipeline: {error}") from None
        pipeline = ",".join(
            options if name == "pass-pipeline" else f"{name}{{{options}}}" if options else name
            for name, _, options in flags
        )
    return pipeline if pipeline.startswith("builtin.module(") else f"builtin.module({pipeline})"
