"""Random linalg modules. Asked for an array, it picks an op and asks for that op's operands."""

import math
from collections.abc import Callable, Sequence

import scalars
from program import (
    FLOATS,
    SIZES,
    STRATEGIES,
    Dim,
    Program,
    Value,
    affine_map,
    join,
    largest,
    strided,
    types,
)

Shape = Sequence[Dim]

SMALL: Shape = ["p", "q", 1, 2, 3]

# For each rank of the result: a name, and the loops of its two inputs. The last loop is summed.
PRODUCTS = {
    0: [("dot", [0], [0])],
    1: [("matvec", [0, 1], [1]), ("vecmat", [1], [1, 0])],
    2: [("matmul", [0, 2], [2, 1]), ("batch_matvec", [0, 1, 2], [0, 2])],
    3: [("batch_matmul", [0, 1, 3], [0, 3, 2])],
}


def grow(dim: Dim, factor: int, extra: int) -> Dim:
    return dim * factor + extra if isinstance(dim, int) else f"{factor}{dim}+{extra}"


class Arrays:
    def __init__(self, p: Program) -> None:
        self.p = p
        self.kind = p.pick(["tensor", "memref"])
        self.dims: list[Dim] = [
            p.pick([1, 3, 8, 16, 19, 32, 64, 67]) if p.chance(0.2) else dim for dim in "mnk"
        ]
        self.budget = p.pick([1, 1, 2, 3, 5])
        self.allocations: list[Value] = []

    def dim(self, others: Shape) -> Dim:
        if math.prod(map(largest, others)) > 30000 or len(others) > 2:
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
        producers: list[Callable[[Shape, str], Value]] = [self.generic] * 8
        if len(shape) in PRODUCTS and element not in ("i1", "index"):
            producers += [self.product] * 2
        if shape:
            producers += [self.transpose, self.window]
        return self.p.pick(producers)(shape, element)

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
        empty = self.empty(shape, element)
        if not read:
            return empty
        value = scalars.literal(p, element)
        return self.apply("fill", [value], empty, value.bound)

    def attributes(self, loops: int, *, ordered: bool) -> list[str]:
        p = self.p
        attributes = ["mask.ordered"] if ordered else []
        with p.node() as pruned:
            if not pruned and p.chance(0.15):
                names = join([f'"{p.pick(STRATEGIES)}"' for _ in range(loops)])
                attributes.append(f"mask.strategy = [{names}]")
            if not pruned and loops and p.chance(0.15):
                sizes = [p.pick([0, 1, 2, 3, 4]) for _ in range(loops - 1)]
                sizes.append(p.pick([0, 1, 5, 8, 16]))
                attributes.append(f"mask.tile_sizes = array<i64: {join(sizes)}>")
        return attributes

    def operand(self, loops: Shape, element: str, *, whole: bool) -> tuple[Value, list[str]]:
        """An input and its indexing map. A `whole` one gives the size of every loop."""
        p = self.p
        used = [d for d in range(len(loops)) if whole or p.chance(0.65)]
        if p.chance(0.25):
            p.random.shuffle(used)
        shape, results = [loops[d] for d in used], [f"d{d}" for d in used]
        if whole or not used or p.chance(0.75):
            return self.array(shape, element), results
        at = p.random.randrange(len(used))
        size, index = shape[at], results[at]
        other = p.random.randrange(len(loops))
        width = loops[other]
        if isinstance(width, int) and other != used[at] and size in SIZES:
            shape[at], results[at] = grow(size, 1, width - 1), f"{index} + d{other}"
        elif size in SIZES:
            shape[at], results[at] = p.pick(
                [
                    (grow(size, 2, 1), f"{index} * 2 + 1"),
                    (grow(size, 1, 3), f"{index} + 3"),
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
        kept = [f"d{d}" for d, (_, reduced) in enumerate(loops) if not reduced]
        reduces = len(kept) < len(loops)

        operands = [
            self.operand(sizes, element if p.chance(0.75) else p.element(), whole=i == 0)
            for i in range(p.pick([1, 1, 2, 2, 3]))
        ]
        inputs = [value for value, _ in operands]
        reads = reduces or p.chance(0.2)
        # An op may overwrite an input that it reads only where it writes.
        first = inputs[0]
        in_place = not reduces and first.element == element and p.chance(0.25)
        in_place &= all(results == kept for value, results in operands if value is first)
        outs = [first if in_place else self.destination(shape, element, read=reads)]
        if p.chance(0.15):
            outs.append(self.destination(shape, p.element(), read=reads))

        lanes = [p.new(value.element) for value in inputs + outs]
        for lane, value in zip(lanes, inputs + outs, strict=True):
            lane.bound, lane.positive = value.bound, value.positive
        leaves, accs = lanes[: len(inputs)], lanes[len(inputs) :]
        maps = [results for _, results in operands] + [kept] * len(outs)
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
            count = math.prod(largest(dim) for dim, reduced in loops if reduced)
            if reduces:
                yielded, ordered = self.combine(leaves, accs, count)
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

    def combine(
        self, leaves: list[Value], accs: list[Value], count: int
    ) -> tuple[list[Value], bool]:
        """The new accumulators of a reduction, and whether it must be ordered."""
        p = self.p
        elements = [scalars.expression(p, acc.element, leaves) for acc in accs]
        if len(accs) > 1 and p.chance(0.5):
            return scalars.argmax(p, elements, accs), False
        updated, ordered = [], p.chance(0.05)
        for acc, element in zip(accs, elements, strict=True):
            combiner = scalars.pick_combiner(p, acc.element)
            bound = scalars.combined_bound(combiner, acc.bound, element.bound, count)
            ordered |= scalars.needs_order(combiner, acc.element, bound)
            updated.append(scalars.apply(p, combiner, acc, element, bound=bound))
        return updated, ordered

    def product(self, shape: Shape, element: str) -> Value:
        p = self.p
        name, *sides = p.pick(PRODUCTS[len(shape)])
        loops = [*shape, self.dim(shape)]
        source = p.pick(
            {"i32": ["i8", "i16", "i32"], "f32": ["f32"] * 4 + ["bf16"]}.get(element, [element])
        )
        a, b = (self.array([loops[d] for d in side], source) for side in sides)
        out = self.destination(shape, element, read=True)
        bound = out.bound + a.bound * b.bound * largest(loops[-1])
        ordered = element in FLOATS and scalars.needs_order("addf", element, bound)
        attributes = join(self.attributes(len(loops), ordered=ordered))
        return self.apply(f"{name} {{{attributes}}}", [a, b], out, bound)

    def transpose(self, shape: Shape, element: str) -> Value:
        order = self.p.random.sample(range(len(shape)), len(shape))
        source = self.array([shape[order.index(d)] for d in range(len(shape))], element)
        out = self.destination(shape, element, read=False)
        return self.apply("transpose", [source], out, source.bound, f"permutation = {order}")

    def window(self, shape: Shape, element: str) -> Value:
        """A slice of a larger argument or, on tensors, of a padded array."""
        p = self.p
        rank, step = len(shape), p.pick([1, 1, 2])
        if self.kind == "tensor" and p.chance(0.5):
            source, value = self.array(shape, element), scalars.literal(p, element)
            low, step = [p.pick([0, 1, 2]) for _ in shape], 1
            whole = p.new(
                element, "tensor", [grow(d, 1, n + 2) for d, n in zip(shape, low, strict=True)]
            )
            head = f"{whole} = tensor.pad {source} low{low} high{[2] * rank}"
            with p.region(head, f"}} : {source.type} to {whole.type}"):
                p.emit(f"^bb0({join([f'{p.new(element)}: index' for _ in shape])}):")
                p.emit(f"tensor.yield {value} : {element}")
            whole.bound = max(source.bound, value.bound)
        else:
            larger = [*(grow(dim, 1, 2) for dim in shape[:-1]), grow(shape[-1], step, 2)]
            whole = p.array_argument(self.kind, larger, element)
        result = p.new(element, self.kind, shape)
        op = "tensor.extract_slice"
        if self.kind == "memref":
            op = "memref.subview"
            whole.layout = strided(["?"] * (rank - 1) + ["1"])
            result.layout = strided(["?"] * (rank - 1) + [str(step)])
        sizes = join([dim if isinstance(dim, int) else p.size(dim) for dim in shape])
        op += f" {whole}{[p.pick([0, 1, 2]) for _ in shape]} [{sizes}] {[1] * (rank - 1) + [step]}"
        return p.define(result, f"{op} : {whole.type} to {result.type}", whole.bound)

    def softmax(self, shape: Shape) -> Value:
        """Its last bits are open, so nothing may use it."""
        p = self.p
        p.inexact = True
        source = p.array_argument(self.kind, shape, p.pick(["f32", "f32", "f64"]), "signed")
        out = source if p.chance(0.2) else self.destination(shape, source.element, read=False)
        return self.apply(
            f"softmax dimension({p.random.randrange(len(shape))})", [source], out, math.inf
        )

    def keep(self, values: Sequence[Value]) -> None:
        """Makes `values` visible to the caller."""
        for value in values:
            if self.kind == "tensor":
                self.p.results.append(value)
            elif value in self.allocations:
                out = self.p.array_argument("memref", value.shape, value.element)
                self.apply("copy", [value], out, math.inf)


def generate(p: Program) -> None:
    arrays = Arrays(p)
    shape: list[Dim] = []
    for _ in range(p.pick([0, 1, 1, 1, 2, 2, 2, 2, 2, 3, 3, 4])):
        shape.insert(0, arrays.dim(shape))
    if shape and p.chance(0.05):
        arrays.keep([arrays.softmax(shape)])
    else:
        for _ in range(p.pick([1, 1, 2])):
            with p.node() as pruned:
                if not pruned:
                    result = arrays.compute(shape, p.element())
                    p.scope.append(result)
                    arrays.keep([result])
    for allocation in arrays.allocations:
        p.emit(f"memref.dealloc {allocation} : {allocation.type}")
