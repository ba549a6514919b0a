"""Random kernels as tile languages write them: products and row statistics over a grid."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

import scalars
from program import FLOATS, Dim, Program, Value, affine_map, join, types
from scalars import apply
from tile_moves import MovingTiles


@dataclass
class Side:
    """One dimension of a block. A block of 0 is a row, which no tile spans."""

    dim: Dim
    block: int
    start: Value


def shape_of(sides: Sequence[Side]) -> list[int]:
    return [side.block for side in sides if side.block]


class Kernel:
    def __init__(self, p: Program) -> None:
        self.p = p
        self.tiles = MovingTiles(p)
        self.element = p.pick(["f32", "f32", "f32", "f64", "i32", "i32"])
        self.style = p.pick(["box", "box", "box", "where", "pointers", "flat"])
        self.index = p.pick(
            ["i32", "i32", "i64", "index", "i8"][: 5 if self.style == "where" else 4]
        )
        self.parallel = p.chance(0.5)

    def block(self, choices: Sequence[int]) -> int:
        return self.p.pick([size for size in choices if size * size <= self.p.largest_tile] or [8])

    def array(self, dims: Sequence[Dim], element: str = "") -> Value:
        p, element = self.p, element or self.element
        # Only a box stops at the end of its own array.
        if self.style == "box" and p.chance(0.1):
            dims = [p.pick([dim, f"{dim}+1", "k"]) for dim in dims]
        return p.array_argument("memref", dims, element, "whole" if element in FLOATS else "")

    def output(self, like: Value, dims: Sequence[Dim]) -> Value:
        """Sometimes an input, by its own name or another."""
        p = self.p
        fits = like.shape == tuple(dims) and like.element == self.element == "i32"
        if self.parallel or not fits or p.chance(0.6):
            return self.array(dims)
        if p.chance(0.5):
            return like
        position = [value for value, _ in p.arguments].index(like)
        p.arguments.append((p.like(like), f"%{position}"))
        return p.arguments[-1][0]

    @contextmanager
    def walk(
        self, dim: Dim, block: int, *, parallel: bool = False, init: Value | None = None
    ) -> Iterator[tuple[Side, Value, Value]]:
        """A loop over offsets or over the numbers of blocks."""
        p, step = self.p, max(block, 1)
        if p.chance(0.1) and not init:
            side = Side(dim, block, p.constant(0))
            with p.region(f"scf.if {scalars.compare(p, 'sgt', p.size(dim), side.start)}"):
                yield side, side.start, side.start
            return
        numbered, end = p.chance(0.4), p.size(dim)
        if numbered:
            end = apply(p, "ceildivsi", end, p.constant(step))
        kind = "i32" if not parallel and p.chance(0.3) else "index"
        counter, stride = p.new(kind), 1 if numbered else step
        carried, result = p.like(init or counter), p.like(init or counter)
        if parallel:
            head = f"scf.forall ({counter}) = (0) to ({end}) step ({stride})"
        else:
            head = f"scf.for {counter} = {p.constant(0, kind)} to {scalars.convert(p, end, kind)}"
            head += f" step {p.constant(stride, kind)}"
        if init:
            head = f"{result} = {head} iter_args({carried} = {init}) -> ({init.type})"
        with p.region(head + (" : i32" if kind == "i32" else "")):
            start = apply(p, "muli", counter, p.constant(step, kind)) if numbered else counter
            yield Side(dim, block, scalars.convert(p, start, "index")), carried, result

    def cast(self, value: Value) -> Value:
        if self.index == "index":
            return value
        return self.p.define(
            self.p.new(self.index), f"arith.index_cast {value} : index to {self.index}"
        )

    def address(self, array: Value, sides: Sequence[Side]) -> tuple[str, str, Value, str]:
        """The indices and the mask of an access, its memref, and the types of the indices."""
        p, shape = self.p, shape_of(sides)
        starts = f"[{join([side.start for side in sides])}]"
        if self.style == "box":
            return starts, "", array, ""
        spanned = [side for side in sides if side.block]
        positions = [
            self.tiles.positions(shape, k, self.index, self.cast(side.start), 1)
            for k, side in enumerate(spanned)
        ]
        ends = [self.cast(p.size(side.dim)) for side in spanned]

        def inside(lanes: list[Value]) -> Value:
            flags = [scalars.compare(p, "slt", *pair) for pair in zip(lanes, ends, strict=True)]
            return flags[0] if len(flags) == 1 else apply(p, "andi", *flags)

        where = f" where {self.tiles.mapped(positions, 'i1', inside)}"
        if self.style == "where":
            return starts, where, array, ""
        indices = [side.start for side in sides if not side.block] + positions
        if self.style == "flat" and len(sides) == 2 and not array.layout:
            flat, width = p.new(array.element, "memref", ["flat"]), self.cast(p.size(sides[1].dim))
            op = f"memref.collapse_shape {array} [[0, 1]] : {array.type} into {flat.type}"
            row = self.cast(sides[0].start)

            def offset(lanes: list[Value]) -> Value:
                first = lanes[0] if sides[0].block else row
                return apply(p, "addi", apply(p, "muli", first, width), lanes[-1])

            array, indices = p.define(flat, op), [self.tiles.mapped(positions, self.index, offset)]
        return f"[{join(indices)}]", where, array, f"[{types(indices)}]"

    def load(self, array: Value, sides: Sequence[Side]) -> Value:
        p = self.p
        indices, where, memory, kinds = self.address(array, sides)
        other = f" else {scalars.literal(p, array.element)}" if p.chance(0.25) else ""
        tile = p.new(array.element, "tile", shape_of(sides))
        op = f"mask.{'gather' if kinds else 'load'} {memory}{indices}{where}{other}"
        return p.define(tile, f"{op} : {memory.type}{kinds} -> {tile.type}")

    def store(self, value: Value, array: Value, sides: Sequence[Side]) -> None:
        indices, where, memory, kinds = self.address(array, sides)
        op = f"mask.{'scatter' if kinds else 'store'} {value}, {memory}{indices}{where}"
        self.p.emit(f"{op} : {types([value, memory])}{kinds}")

    def arithmetic(self, a: Value, b: Value) -> Value:
        ops = ["addf", "subf", "maximumf"] if a.element in FLOATS else ["addi", "muli", "maxsi"]
        return apply(self.p, self.p.pick(ops), a, b)

    def combine(self, tile: Value, other: Value, along: int) -> Value:
        """`other` is a tile, one that lacks the dimension `along`, or a scalar."""
        shape = [int(size) for size in tile.shape]
        if other.kind == "scalar":
            return self.tiles.mapped([tile], tile.element, lambda x: self.arithmetic(x[0], other))
        if len(other.shape) < len(shape):
            other = self.tiles.derive(other, shape, f"mask.broadcast {other} along [{along}]")
        return self.tiles.mapped([tile, other], tile.element, lambda x: self.arithmetic(*x))

    def start(self, shape: Sequence[int]) -> Value:
        value = self.p.constant(self.p.pick([0, 0, 0, 1]), self.element)
        return self.tiles.derive(value, shape, f"mask.broadcast {value}") if shape else value

    def total(self, dim: Dim, block: int, init: Value, step: Callable[[Side, Value], str]) -> Value:
        with self.walk(dim, block, init=init) as (side, carried, result):
            updated = self.p.define(self.p.like(init), step(side, carried))
            self.p.emit(f"scf.yield {updated} : {init.type}")
        return result

    def product(self) -> None:
        p = self.p
        # Only n is ever long. Three long sides would take the emulator minutes.
        m, n, k = (p.pick("mk") if p.chance(0.4) else dim for dim in "mnk")
        blocks = [self.block([1, 4, 8, 12, 16, 16, 32]) for _ in range(3)]
        narrow = {"f32": "f16", "i32": "i8"}.get(self.element, "") if p.chance(0.3) else ""
        turned = p.chance(0.3)
        a, b = self.array([m, k], narrow), self.array([n, k] if turned else [k, n], narrow)
        c, bias = self.output(a, [m, n]), self.array([n])
        maps = [["d0", "d2"], ["d1", "d2"] if turned else ["d2", "d1"], ["d0", "d1"]]
        with ExitStack() as loops:
            i = loops.enter_context(self.walk(m, blocks[0], parallel=self.parallel))[0]
            j = loops.enter_context(self.walk(n, blocks[1], parallel=self.parallel))[0]

            def step(depth: Side, acc: Value) -> str:
                lhs = self.load(a, [i, depth])
                rhs = self.load(b, [j, depth] if turned else [depth, j])
                if not narrow and p.chance(0.3):
                    rhs = self.combine(rhs, self.load(bias, [j]), 1 if turned else 0)
                op = f"mask.contract {lhs}, {rhs} into {acc}"
                op += f" indexing_maps [{join([affine_map(3, each) for each in maps])}]"
                return f"{op} : {types([lhs, rhs])} into {acc.type}"

            init = self.load(c, [i, j]) if p.chance(0.4) else self.start(blocks[:2])
            value = self.total(k, blocks[2], init, step)
            if p.chance(0.4):
                value = self.combine(value, self.load(bias, [j]), 0)
            self.store(value, c, [i, j])

    def statistics(self) -> None:
        """Passes over each row, as a norm or a softmax makes."""
        p = self.p
        height = p.pick([0, 0, 1, 4, 8]) if p.largest_tile > 64 else 0
        width = p.pick([8, 64, 128, 300, 512][: 5 if p.largest_tile > 64 else 2])
        x, weights, kept = self.array(["m", "n"]), self.array(["n"]), self.array(["m"])
        y = self.output(x, ["m", "n"])
        with self.walk("m", height, parallel=self.parallel) as (i, _, _):
            known: list[Value] = []

            def element(j: Side) -> Value:
                value = self.load(p.pick([x, x, y]) if self.element == "i32" else x, [i, j])
                if known and p.chance(0.8):
                    value = self.combine(value, p.pick(known), 1)
                if p.chance(0.3):
                    value = self.combine(value, self.load(weights, [j]), 0)
                return value

            def step(j: Side, acc: Value) -> str:
                value = element(j)
                if self.element == "i32" and p.chance(0.3):
                    self.store(value, y, [i, j])
                # Only the first sum of floats is sure to be exact.
                floats = ["maximumf", "minimumf"] if known else ["addf", "addf", "maximumf"]
                kind = p.pick(floats if self.element in FLOATS else ["addi", "maxsi", "xori"])
                op = f"mask.reduce {{ arith.{kind} }} {value} into {acc}"
                return f"{op} over [{len(value.shape) - 1}] : {value.type}"

            for _ in range(p.pick([1, 2, 2])):
                value = self.total("n", width, self.start(shape_of([i])), step)
                if p.chance(0.4):
                    two = p.constant(2, self.element)
                    value = self.combine(value, two, 0) if height else self.arithmetic(value, two)
                known.append(value)
                if height and p.chance(0.4):
                    self.store(value, kept, [i])
                elif not height and kept.shape == ("m",) and p.chance(0.4):
                    p.emit(f"memref.store {value}, {kept}[{i.start}] : {kept.type}")
            with self.walk("n", width) as (j, _, _):
                self.store(element(j), y, [i, j])


def generate(p: Program) -> None:
    kernel = Kernel(p)
    p.pick([kernel.product, kernel.statistics])()
