"""Random generic ops. Asked for an array, it picks an op and asks for that op's operands."""

import math
from collections.abc import Callable, Sequence

import scalars
from program import (
    SIZES,
    STRATEGIES,
    Dim,
    Program,
    Value,
    affine_map,
    join,
    largest,
    types,
)

Shape = Sequence[Dim]
# The size of each loop, and whether it is a reduction.
Loops = Sequence[tuple[Dim, bool]]
# An input, and the results of its indexing map.
Operand = tuple[Value, list[str]]
Producer = Callable[[Shape, str], Value]

SMALL: Shape = ["p", "q", 1, 2, 3]


def grow(dim: Dim, factor: int, extra: int) -> Dim:
    return dim * factor + extra if isinstance(dim, int) else f"{factor}{dim}+{extra}"


class Generics:
    def __init__(self, p: Program) -> None:
        self.p = p
        self.kind = p.pick(["tensor", "memref"])
        static = p.pick([0.2, 0.2, 0.2, 1])
        self.dims: list[Dim] = [
            p.pick([1, 1, 3, 8, 16, 19, 32, 64, 67]) if p.chance(static) else dim for dim in "mnk"
        ]
        self.budget = p.pick([1, 1, 1, 2, 3, 4])
        self.allocations: list[Value] = []

    def dim(self, others: Shape) -> Dim:
        # Only some arrays have three long dimensions, since those take long to check.
        room = 30000 if self.p.chance(0.4) else 1000
        if math.prod(map(largest, others)) > room or len(others) > 2:
            return self.p.pick(SMALL)
        return self.p.pick([dim for dim in self.dims if dim not in others or dim != "n"])

    def array(self, shape: Shape, element: str) -> Value:
        p = self.p
        with p.node() as pruned:
            known = [v for v in p.scope if v.shape == tuple(shape) and v.element == element]
            if known and not pruned and p.chance(0.6):
                return p.pick(known)
            if pruned or self.budget <= 0 or p.chance(0.3):
                result = p.array_argument(self.kind, shape, element)
            else:
                result = self.compute(shape, element)
            p.scope.append(result)
            return result

    def compute(self, shape: Shape, element: str) -> Value:
        self.budget -= 1
        return self.p.pick(self.producers(shape, element))(shape, element)

    def producers(self, shape: Shape, element: str) -> list[Producer]:
        """The ops that can give such an array. A common one is listed several times."""
        return [self.generic] * 8

    def empty(self, shape: Shape, element: str) -> Value:
        p = self.p
        result = p.new(element, self.kind, shape)
        sizes = join([p.size(dim) for dim in shape if isinstance(dim, str)])
        if self.kind == "tensor":
            return p.define(result, f"tensor.empty({sizes}) : {result.type}")
        self.allocations.append(result)
        return p.define(result, f"memref.alloc({sizes}) : {result.type}")

    def apply(
        self, op: str, inputs: Sequence[Value], out: Value, bound: float, tail: str = ""
    ) -> Value:
        op = f"linalg.{op} ins({join(inputs)} : {types(inputs)}) outs({out} : {out.type})"
        if self.kind == "tensor":
            return self.p.define(self.p.like(out), f"{op} {tail or f'-> {out.type}'}", bound)
        self.p.emit(f"{op} {tail}")
        out.bound, out.positive = bound, False
        return out

    def destination(self, shape: Shape, element: str, *, read: bool) -> Value:
        p = self.p
        if p.chance(0.5):
            return p.array_argument(self.kind, shape, element)
        return self.filled(shape, element) if read else self.empty(shape, element)

    def filled(self, shape: Shape, element: str) -> Value:
        value = scalars.literal(self.p, element)
        return self.apply("fill", [value], self.empty(shape, element), value.bound)

    def attributes(self, loops: int, *, ordered: bool) -> list[str]:
        p = self.p
        attributes = ["mask.ordered"] if ordered else []
        with p.node() as pruned:
            if not pruned and p.chance(0.15):
                names = join([f'"{p.pick(STRATEGIES)}"' for _ in range(loops)])
                attributes.append(f"mask.strategy = [{names}]")
            if not pruned and loops and p.chance(0.15):
                sizes = [p.pick([0, 1, 2, 3, 4]) for _ in range(loops - 1)]
                while math.prod(filter(None, sizes)) > p.largest_tile:
                    sizes[sizes.index(max(sizes))] = 1
                sizes.append(p.pick([0, 1, 5, 8, 16]))
                attributes.append(f"mask.tile_sizes = array<i64: {join(sizes)}>")
        return attributes

    def operand(self, loops: Shape, element: str, *, whole: bool) -> Operand:
        """An input and its indexing map. A `whole` one gives the size of every loop."""
        p = self.p
        used = [d for d in range(len(loops)) if whole or p.chance(0.65)]
        if p.chance(0.25):
            p.random.shuffle(used)
        shape, results = [loops[d] for d in used], [f"d{d}" for d in used]
        if whole or not used or p.chance(0.65):
            return self.array(shape, element), results
        at = p.random.randrange(len(used))
        size, index = shape[at], results[at]
        other = p.random.randrange(len(loops))
        width = loops[other]
        spare = p.pick([0, 0, 1, 3])
        if p.chance(0.25):
            # One slice of an array, whose own subscripts then lose a loop if it is fused.
            shape.insert(at, p.pick([2, 3]))
            results.insert(at, p.pick(["0", "0", "1"]))
            if len(shape) < 4:
                return self.array(shape, element), results
        elif isinstance(width, int) and other != used[at]:
            stride = p.pick([1, 1, 2])
            shape[at] = grow(size, stride, width - 1 + spare)
            results[at] = f"{index} * {stride} + d{other}"
        elif size in SIZES:
            shape[at], results[at] = p.pick(
                [
                    (grow(size, 2, 1 + spare), f"{index} * 2 + 1"),
                    (grow(size, 1, 3 + spare), f"{index} + 3"),
                    (2, "1"),
                ]
            )
        elif isinstance(size, int):
            results[at] = f"{size - 1} - {index}"
        return p.array_argument(self.kind, shape, element), results

    def generic(self, shape: Shape, element: str) -> Value:
        p = self.p
        loops = [(dim, False) for dim in shape]
        for _ in range(p.pick([0, 0, 0, 1, 1, 2] if shape else [1, 1, 2]) if len(shape) < 4 else 0):
            loops.insert(p.random.randint(0, len(loops)), (self.dim([d for d, _ in loops]), True))
        sizes = [dim for dim, _ in loops]
        # Without a reduction, the output gives the size of every loop.
        needs_sizes = len(loops) > len(shape) or p.chance(0.6)
        operands = [
            self.operand(
                sizes, element if p.chance(0.75) else p.element(), whole=i == 0 and needs_sizes
            )
            for i in range(p.pick([1, 1, 2, 2, 3]))
        ]
        return self.structured(loops, operands, element)

    def structured(self, loops: Loops, operands: Sequence[Operand], element: str) -> Value:
        """A generic op on `operands`, with a random body."""
        p = self.p
        shape = [dim for dim, reduced in loops if not reduced]
        kept = [f"d{d}" for d, (_, reduced) in enumerate(loops) if not reduced]
        reduces = len(kept) < len(loops)
        inputs = [value for value, _ in operands]
        reads = reduces or p.chance(0.2)
        # An op may overwrite an input that it reads only where it writes.
        first = inputs[0]
        in_place = not reduces and first.element == element and p.chance(0.25)
        in_place &= operands[0][1] == kept and all(
            results == kept for value, results in operands if value.shape == first.shape
        )
        outs = [first if in_place else self.destination(shape, element, read=reads)]
        if outs[0] is first and self.kind == "memref" and p.chance(0.5):
            outs = [self.alias(first)]
        if p.chance(0.15):
            outs.append(self.destination(shape, p.element(), read=reads))
        maps = [results for _, results in operands] + [kept] * len(outs)
        # A reduction may also write a result for each of its steps.
        traces = reduces and p.chance(0.15)
        if traces:
            outs.append(self.destination([dim for dim, _ in loops], element, read=False))
            maps.append([f"d{d}" for d in range(len(loops))])

        lanes = [p.new(value.element) for value in inputs + outs]
        for lane, value in zip(lanes, inputs + outs, strict=True):
            lane.bound, lane.positive = value.bound, value.positive
        leaves, accs = lanes[: len(inputs)], lanes[len(inputs) :]
        kinds = ['"reduction"' if reduced else '"parallel"' for _, reduced in loops]
        head = (
            f"linalg.generic {{indexing_maps = [{join([affine_map(len(loops), m) for m in maps])}],"
        )
        head += f" iterator_types = [{join(kinds)}]}}"
        head += f" ins({join(inputs)} : {types(inputs)}) outs({join(outs)} : {types(outs)})"
        results = [p.like(out) for out in outs] if self.kind == "tensor" else outs
        if self.kind == "tensor":
            head = f"{join(results)} = {head}"

        with p.region(head, f"}} -> ({types(results)})" if self.kind == "tensor" else "}") as line:
            p.emit(f"^bb0({join([f'{lane}: {lane.element}' for lane in lanes])}):")
            if p.chance(0.15):
                position = f"linalg.index {p.random.randrange(len(loops))} : index"
                leaves.append(p.define(p.new("index"), position))
            if p.chance(0.1):
                leaves.append(self.look_up(p.pick(leaves), element))
            count = math.prod(largest(dim) for dim, reduced in loops if reduced)
            if reduces:
                yielded, ordered = self.combine(leaves, accs[: len(accs) - traces], count)
                if traces:
                    running = p.pick([accs, yielded])[: p.pick([0, 1])]
                    yielded.append(scalars.expression(p, element, leaves + running))
                    yielded[-1].bound = math.inf
            else:
                yielded = [scalars.expression(p, a.element, leaves + [a] * reads) for a in accs]
                ordered = False
            p.emit(f"linalg.yield {join(yielded)} : {types(yielded)}")
        if attributes := self.attributes(len(loops), ordered=ordered):
            p.lines[line] = f"{p.lines[line].removesuffix('{')}attrs = {{{join(attributes)}}} {{"
        for result, value in zip(results, yielded, strict=True):
            result.bound, result.positive = value.bound, False
        self.keep(results[1:])
        return results[0]

    def alias(self, array: Value) -> Value:
        """Another argument with the memory of `array`, if that is an argument."""
        p = self.p
        numbers = [n for n, (value, _) in enumerate(p.arguments) if value is array]
        if not numbers:
            return array
        # Later ops read only the one that is written, so that what is known of it holds.
        p.scope[:] = [value for value in p.scope if value is not array]
        alias = p.like(array)
        alias.bound, array.bound, array.positive = array.bound, math.inf, False
        p.arguments.append((alias, f"%{numbers[0]}"))
        return alias

    def look_up(self, key: Value, element: str) -> Value:
        """An element of a table, from within a body."""
        p = self.p
        table = p.array_argument(self.kind, ["k+1"], element)
        index = scalars.apply(p, "minui", scalars.convert(p, key, "index"), p.size("k"))
        op = "tensor.extract" if self.kind == "tensor" else "memref.load"
        return p.define(p.new(element), f"{op} {table}[{index}] : {table.type}", table.bound)

    def combine(
        self, leaves: list[Value], accs: list[Value], count: int
    ) -> tuple[list[Value], bool]:
        """The new accumulators of a reduction, and whether it must be ordered."""
        p = self.p
        # Only the first step sees the initial value, so no later one may divide by it.
        for acc in accs:
            acc.positive = False
        elements = [scalars.expression(p, acc.element, leaves) for acc in accs]
        if len(accs) > 1 and p.chance(0.5):
            return scalars.argmax(p, elements, accs), False
        if p.chance(0.1):
            for acc in accs:
                acc.bound = math.inf
            return [scalars.expression(p, a.element, [*accs, *elements]) for a in accs], True
        updated, ordered = [], p.chance(0.05)
        for acc, element in zip(accs, elements, strict=True):
            combiner = scalars.pick_combiner(p, acc.element)
            bound = scalars.combined_bound(combiner, acc.bound, element.bound, count)
            ordered |= scalars.needs_order(combiner, acc.element, bound)
            updated.append(scalars.apply(p, combiner, acc, element, bound=bound))
        return updated, ordered

    def keep(self, values: Sequence[Value]) -> None:
        """Makes `values` visible to the caller."""
        for value in values:
            if self.kind == "tensor":
                self.p.results.append(value)
            elif value in self.allocations:
                out = self.p.array_argument("memref", value.shape, value.element)
                self.apply("copy", [value], out, math.inf)
