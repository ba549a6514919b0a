"""Replays the cases of `mask-run --export` in a program built around server.c."""

import struct
import subprocess
from base64 import b64decode
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import numpy.typing as npt

# An object that `mask-run --export` wrote.
Record = dict[str, Any]

PLACE, READ, CALL, CLEAR = range(4)
INTEGERS, FLOATS = 40, 8


def get_size(element: str) -> int:
    """The bytes of one element in memory."""
    if element == "index":
        return 8
    bits = 8 if element.startswith("f8") else int(element.lstrip("bfi"))
    return max(1, (1 << (bits - 1).bit_length()) // 8)


def decode(element: str, data: bytes) -> npt.NDArray[Any]:
    """An 8-bit float stays its bits."""
    size = get_size(element)
    if element == "bf16":
        return (np.frombuffer(data, np.uint16).astype(np.uint32) << 16).view(np.float32)
    if element in ("f16", "f32", "f64"):
        return np.frombuffer(data, f"f{size}")
    bits = int(element[1:]) if element[1:].isdigit() else 8 * size
    values: npt.NDArray[Any] = np.frombuffer(data, f"u{size}").astype(np.uint64)
    return values & np.uint64(2**bits - 1)


def compare(actual: bytes, output: Record) -> Iterator[str]:
    """By the rule of `mask-run --compare`."""
    got, wanted = (decode(output["element"], x) for x in (actual, b64decode(output["bytes"])))
    right = got == wanted
    if got.dtype.kind == "f":
        with np.errstate(invalid="ignore"):
            right = np.isclose(
                got.astype(float), wanted.astype(float), output["rtol"], output["atol"], True
            )
        if output["rtol"] == output["atol"] == 0:
            right &= np.isnan(got) | (np.signbit(got) == np.signbit(wanted))
    for index in np.flatnonzero(~right)[:1]:
        yield f"element {index} is {got[index]}, but the reference has {wanted[index]}"


class Server:
    """One running program."""

    def __init__(self, command: Sequence[str]) -> None:
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def close(self) -> None:
        self.process.communicate()

    def ask(self, words: Sequence[int], data: bytes, answer: int) -> bytes:
        assert self.process.stdin
        assert self.process.stdout
        self.process.stdin.write(struct.pack(f"{len(words)}q", *words) + data)
        self.process.stdin.flush()
        reply = self.process.stdout.read(answer)
        if len(reply) != answer:
            raise ChildProcessError(f"the program ended with status {self.process.wait()}")
        return reply

    def place(self, data: bytes, at_end: bool = True) -> int:
        return int.from_bytes(self.ask([PLACE, len(data), at_end], data, 8), "little")

    def place_words(self, words: Sequence[int]) -> int:
        return self.place(struct.pack(f"{len(words)}q", *words))

    def read_array(self, address: int, output: Record) -> Iterator[str]:
        """Compares the array whose descriptor is at `address`."""
        rank, size = len(output["shape"]), get_size(output["element"])
        count = 3 + 2 * rank
        words = struct.unpack(f"{count}q", self.ask([READ, address, 8 * count], b"", 8 * count))
        shape = list(words[3 : 3 + rank])
        if shape != output["shape"]:
            yield f"has the shape {shape}, but the reference has {output['shape']}"
        elif 0 not in shape:
            places = np.array(words[2])
            for extent, stride in zip(shape, words[3 + rank :], strict=True):
                places = np.add.outer(places, stride * np.arange(extent))
            low, span = int(places.min()), int(np.ptp(places) + 1) * size
            data = self.ask([READ, words[1] + low * size, span], b"", span)
            yield from compare(np.frombuffer(data, f"u{size}")[places - low].tobytes(), output)

    def run(self, function: int, case: Record, at_end: bool) -> Iterator[str]:
        """Yields what is wrong. The function returns only arrays."""
        self.ask([CLEAR], b"", 0)
        results = [output for output in case["outputs"] if output["kind"] == "result"]
        starts = np.cumsum([0] + [3 + 2 * len(result["shape"]) for result in results])
        returned = self.place_words([0] * starts[-1])
        arguments: list[int] = []
        integers, floats = [returned] * bool(results), b""
        for value in case["inputs"]:
            data = b64decode(value.get("bytes", ""))
            if "alias" in value:
                arguments.append(arguments[value["alias"]])
            elif "descriptor" in value:
                base, _, *rest = value["descriptor"]
                arguments.append(self.place_words([self.place(data, at_end) + base] * 2 + rest))
            elif value["element"] in ("bf16", "f16", "f32", "f64"):
                # RISC-V wants ones above a narrower float.
                floats += data.ljust(8, b"\xff")
                arguments.append(0)
                continue
            else:
                arguments.append(int.from_bytes(data, "little", signed=True))
            integers.append(arguments[-1])
        integers += [0] * (INTEGERS - len(integers))
        data = floats.ljust(8 * FLOATS, b"\0") + struct.pack(f"{INTEGERS}q", *integers)
        self.ask([CALL, function], data, 1)
        for output in case["outputs"]:
            index = output["index"]
            is_result = output["kind"] == "result"
            address = returned + 8 * int(starts[index]) if is_result else arguments[index]
            for problem in self.read_array(address, output):
                yield f"{output['kind']} {index}: {problem}"
