"""Calls each kernel of this bundle on the card, and compares with the recorded reference."""

import argparse
import ctypes
import gzip
import itertools
import json
import math
import struct
import sys
from base64 import b64decode
from collections.abc import Iterator, Sequence
from typing import Any, cast

from device import ACCESSES, HERE, Function, Memory, find_chips, library_name, pack

# An object that `mask-run --export` wrote.
Record = dict[str, Any]

SIZES = {"i1": 1, "i8": 1, "i16": 2, "f16": 2, "bf16": 2, "i32": 4, "f32": 4}
INTEGERS = {1: ctypes.c_int8, 2: ctypes.c_int16, 4: ctypes.c_int32, 8: ctypes.c_int64}
FLOATS = {"f16": "e", "f32": "f", "f64": "d"}


def element_size(value: Record) -> int:
    return SIZES.get(value["element"], 8)


def scalar_type(value: Record) -> type[Any]:
    """A 16-bit float travels in the low half of a float's register."""
    if "f" not in value["element"]:
        return INTEGERS[element_size(value)]
    return ctypes.c_double if value["element"] == "f64" else ctypes.c_float


def result_type(result: Record) -> type[Any]:
    """The type of a field in the struct of results."""
    if result["scalar"]:
        return INTEGERS[element_size(result)]
    return ctypes.c_int64 * (3 + 2 * len(result["shape"]))


def decode(element: str, bits: bytes) -> float:
    if element == "bf16":
        return decode("f32", b"\0\0" + bits)
    if element in FLOATS:
        return float(struct.unpack(FLOATS[element], bits)[0])
    return bits[0] & 1 if element == "i1" else int.from_bytes(bits, "little", signed=True)


def is_close(actual: float, expected: float, output: Record) -> bool:
    """The rule of `mask-run --compare`."""
    if isinstance(expected, int):
        return actual == expected
    if math.isnan(actual) or math.isnan(expected):
        return math.isnan(actual) and math.isnan(expected)
    if math.isinf(expected) or output["rtol"] == output["atol"] == 0:
        return actual == expected and math.copysign(1, actual) == math.copysign(1, expected)
    return bool(abs(actual - expected) <= output["atol"] + output["rtol"] * abs(expected))


def compare(actual: bytes, output: Record) -> Iterator[str]:
    expected, size = b64decode(output["bytes"]), element_size(output)
    for start in range(0, len(expected) if actual != expected else 0, size):
        got, wanted = (
            decode(output["element"], x[start : start + size]) for x in (actual, expected)
        )
        if not is_close(got, wanted, output):
            yield f"element {start // size} is {got}, but the reference has {wanted}"


def compare_array(memory: Memory, descriptor: Sequence[int], output: Record) -> Iterator[str]:
    rank, size = len(output["shape"]), element_size(output)
    shape, strides = list(descriptor[3 : 3 + rank]), descriptor[3 + rank :]
    if shape != output["shape"]:
        yield f"has the shape {shape}, but the reference has {output['shape']}"
    elif 0 not in shape:
        offsets = [descriptor[2] * size]
        for extent, stride in zip(shape, strides, strict=True):
            offsets = [offset + i * stride * size for offset in offsets for i in range(extent)]
        low = min(offsets)
        span = memory.read(descriptor[1] + low, max(offsets) - low + size)
        yield from compare(b"".join(span[x - low : x - low + size] for x in offsets), output)


def call(function: Function, arguments: list[Any], results: list[Record]) -> list[bytes]:
    """Returns the bytes of each result: a scalar, or a descriptor."""
    if len(results) == 1 and results[0]["scalar"]:
        # ctypes leaves a value of a subclass unconverted.
        bits = type("Bits", (scalar_type(results[0]),), {})
        typed = ctypes.cast(cast(Any, function), ctypes.CFUNCTYPE(bits))
        return [bytes(typed(*arguments))]
    fields = [(f"r{i}", result_type(result)) for i, result in enumerate(results)]
    layout: Any = type("Results", (ctypes.Structure,), {"_fields_": fields})
    returned = layout()
    function(*[ctypes.byref(returned)] * bool(results), *arguments)
    return [bytes(returned)[getattr(layout, f).offset :][: ctypes.sizeof(t)] for f, t in fields]


def run_case(memory: Memory, function: Function, case: Record, aligned: bool) -> Iterator[str]:
    arguments: list[Any] = []
    allocations = []
    for value in case["inputs"]:
        if "alias" in value:
            arguments.append(arguments[value["alias"]])
            continue
        data = b64decode(value["bytes"])
        if "descriptor" not in value:
            arguments.append(scalar_type(value).from_buffer_copy(data.ljust(8, b"\0")))
            continue
        lead = 0 if aligned else element_size(value)
        allocations.append(memory.allocate(lead + len(data)))
        memory.write(allocations[-1] + lead, data)
        base, _, *rest = value["descriptor"]
        arguments.append(pack([allocations[-1] + lead + base] * 2 + rest))

    results = call(function, arguments, [x for x in case["outputs"] if x["kind"] == "result"])
    for output in case["outputs"]:
        index = output["index"]
        if output["scalar"]:
            problems = compare(results[index][: element_size(output)], output)
        elif output["kind"] == "result":
            problems = compare_array(memory, memoryview(results[index]).cast("q"), output)
        else:
            problems = compare_array(memory, arguments[index], output)
        if problem := next(problems, None):
            yield f"{output['kind']} {index}: {problem}"
    # A result may be a view of anything, so the few new ones stay until the exit.
    for allocation in allocations:
        memory.free(allocation)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--filter", default="", help="only the libraries with this in their name")
    args = parser.parse_args()

    chips, memory = find_chips(), Memory()
    passed = failed = 0
    for file in sorted(HERE.glob("*.json.gz")):
        kernels = [json.loads(line) for line in gzip.decompress(file.read_bytes()).splitlines()]
        for chip, access, kernel in itertools.product(chips, ACCESSES, kernels):
            path = HERE / library_name(file.name.removesuffix(".json.gz"), chip, access)
            if not path.exists() or args.filter not in path.name:
                continue
            # The name comes first, since a fault on the card ends the process.
            print(f"{path.stem} @{kernel['entry']}: ", end="", flush=True)
            function = ctypes.CDLL(str(path))[f"_mlir_ciface_{kernel['entry']}"]
            problems = [
                f"{case['sizes']}, {'aligned' if aligned else 'unaligned'}: {problem}"
                for case, aligned in itertools.product(kernel["cases"], (True, False))
                for problem in run_case(memory, function, case, aligned)
            ]
            print(problems[0] if problems else f"right in {len(kernel['cases'])} cases")
            passed += not problems
            failed += bool(problems)
    print(f"{passed} passed, {failed} failed")
    sys.exit(failed > 0 or passed == 0)


if __name__ == "__main__":
    main()
