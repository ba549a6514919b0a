"""Random tile programs: loops, branches and buffers around stores of random tiles."""

from collections.abc import Sequence

import scalars
from program import FLOATS, Dim, Program, Value, join, largest, types
from tile_memory import Shape
from tile_moves import MovingTiles

INTEGER_ATOMICS = ["addi", "addi", "maxs", "maxu", "mins", "minu", "andi", "ori", "xori"]
FLOAT_ATOMICS = ["maximumf", "minimumf", "maxnumf", "minnumf"]


class Statements:
    def __init__(self, p: Program) -> None:
        self.p = p
        self.tiles = MovingTiles(p)
        self.memory = self.tiles.memory
        self.depth = 0

    def block(self, count: int) -> None:
        p = self.p
        self.depth += 1
        for _ in range(count):
            with p.node() as pruned:
                if pruned:
                    continue
                choices = [
                    *[self.store] * 3,
                    *[self.update] * 3,
                    self.show,
                    self.scatter,
                    self.atomic_store,
                    self.count,
                    *[self.change_buffer] * 2,
                ]
                if self.depth == 1:
                    choices += [*[self.sweep] * 8, self.show, self.show, self.buffer, self.buffer]
                    choices += [self.running_total, self.parallel_count, self.check]
                if self.depth < 3:
                    choices += [self.loop, self.loop, self.branch, self.cursor]
                p.pick(choices)()
        self.depth -= 1

    def store(self) -> None:
        shape, element = self.tiles.shape(), self.p.element()
        place = self.memory.place(shape, element, write=True, plain=False)
        value = self.tiles.tile(shape, element)
        options = f"{self.tiles.sizes(shape)} dims {place.dims}{self.tiles.where(shape, 0.15)}"
        self.p.emit(f"mask.store {value}, {place}{options} : {types([value, place.memory])}")

    def update(self) -> None:
        """Loads and stores at one place, perhaps in a loop that the place does not follow."""
        p = self.p
        shape, element = self.tiles.shape(), p.element()
        place = self.memory.place(shape, element, write=True, plain=p.chance(0.5))
        sizes = self.tiles.sizes(shape)

        def step() -> None:
            old = p.new(element, "tile", shape)
            access = f"{place}{sizes if p.chance(0.8) else ''} dims {place.dims}"
            p.define(old, f"mask.load {access} : {place.memory.type} -> {old.type}")
            value = self.tiles.map(shape, element, old)
            access = f"{place}{sizes} dims {place.dims}{self.tiles.where(shape, 0.15)}"
            p.emit(f"mask.store {value}, {access} : {types([value, place.memory])}")

        for _ in range(p.pick([1, 2])):
            if p.chance(0.5):
                step()
                continue
            with self.memory.loop(self.memory.dim(3), p.pick(shape or [1])):
                step()

    def show(self) -> None:
        self.expose(self.tiles.tile(self.tiles.shape(), self.p.element()))

    def expose(self, value: Value) -> None:
        """Stores a tile where all of it can be seen."""
        p = self.p
        shape = [int(size) for size in value.shape]
        out = p.array_argument("memref", shape, value.element)
        promise = " in_bounds" if p.chance(0.3) else ""
        p.emit(
            f"mask.store {value}, {out}{self.tiles.origin(shape)}{promise} : {types([value, out])}"
        )

    def scatter(self) -> None:
        """No two lanes have one index, and a mask switches off those out of range."""
        p = self.p
        shape, dim = [self.tiles.capacity([])], self.memory.dim(1)
        value = self.tiles.tile(shape, p.element())
        start, stride = self.memory.index(), p.constant(p.pick([-1, 1, 2, 3]))
        index = self.tiles.mapped(
            [self.tiles.iota(shape, "index")],
            "index",
            lambda lanes: scalars.apply(
                p, "addi", scalars.apply(p, "muli", lanes[0], stride), start
            ),
        )
        out = self.memory.argument([dim], value.element, write=True)
        mask = self.tiles.in_range(index, p.size(dim))
        op = f"mask.scatter {value}, {out}[{index}] where {mask}"
        p.emit(f"{op} : {types([value, out])}[{index.type}]")

    def atomic_value(self, shape: Shape) -> tuple[Value, str]:
        """A tile, and a way to combine it in which the order does not matter."""
        p = self.p
        element = p.pick([e for e in [*p.elements, "i32", "f32"] if e not in ("i1", "index")])
        kind = p.pick(FLOAT_ATOMICS if element in FLOATS else INTEGER_ATOMICS)
        p.any_zero |= kind.endswith("numf")
        return self.tiles.tile(shape, element), kind

    def atomic_store(self) -> None:
        p = self.p
        shape = self.tiles.shape()
        value, kind = self.atomic_value(shape)
        kind = p.pick([kind, kind, "assign", "addf" if value.element in FLOATS else kind])
        place = self.memory.place(shape, value.element, write=True, plain=False)
        options = f"{self.tiles.sizes(shape)} dims {place.dims}{self.tiles.where(shape, 0.2)}"
        options += " locked" if p.chance(0.3) else ""
        op = f"mask.atomic_store {kind} {value}, {place}{options}"
        old = p.define(p.like(value), f"{op} : {types([value, place.memory])}")
        if p.chance(0.6):
            self.expose(old)

    def count(self) -> None:
        """An atomic scatter whose indices repeat."""
        p = self.p
        shape, dim = self.tiles.shape() or [self.tiles.capacity([])], self.memory.dim(1)
        value, kind = self.atomic_value(shape)
        index = self.tiles.tile(shape, "i32") if p.chance(0.6) else self.tiles.some_positions(shape)
        out = p.array_argument("memref", [dim], value.element)
        op = f"mask.atomic_scatter {kind} {value}, {out}[{index}]"
        op += f" where {self.tiles.in_range(index, p.size(dim))}"
        p.define(p.like(value), f"{op} : {types([value, out])}[{index.type}]")

    def parallel_count(self) -> None:
        with self.memory.loop(self.memory.dim(1), self.tiles.capacity([]), parallel=True):
            self.count()

    def check(self) -> None:
        """An assertion that fails if it sees an invalid lane of the mask."""
        p = self.p
        shape, size = [self.tiles.capacity([])], self.memory.index()
        iota = self.tiles.iota(shape, "index")
        flags = self.tiles.mapped([iota], "i1", lambda x: scalars.compare(p, "slt", x[0], size))
        valid = p.define(p.like(flags), f"mask.narrow {flags} to [{size}] : {flags.type}")
        p.emit(f'mask.assert {valid}, "a lane is past the size" : {valid.type}')

    def sweep(self) -> None:
        """Computes a whole array, a tile at a time."""
        p = self.p
        shape = self.tiles.shape() or [self.tiles.capacity([])]
        dims: list[Dim] = [self.memory.dim(len(shape)) for _ in shape]
        out = p.array_argument(self.memory.array_kind, dims, p.element())
        if out.kind == "tensor":
            p.results.append(self.nest(out, shape, dims, parallel=False))
            return
        parallel = p.chance(0.3)
        if not parallel:
            self.memory.share(out)
        self.nest(out, shape, dims, parallel=parallel)

    def nest(self, out: Value, shape: Shape, dims: Sequence[Dim], *, parallel: bool) -> Value:
        p = self.p
        level = len(self.memory.axes)
        is_tensor = out.kind == "tensor"
        if level < len(shape):
            init = out if is_tensor else None
            with self.memory.loop(dims[level], shape[level], init, parallel=parallel) as loop:
                updated = self.nest(loop[0] if init else out, shape, dims, parallel=parallel)
                if init:
                    p.emit(f"scf.yield {updated} : {out.type}")
            return loop[1]
        place = f"{out}[{join([axis.index for axis in self.memory.axes])}]"
        if p.chance(0.3):
            old = p.new(out.element, "tile", shape)
            p.scope.append(p.define(old, f"mask.load {place} : {out.type} -> {old.type}"))
        value = self.tiles.tile(shape, out.element)
        op = f"mask.store {value}, {place}{self.tiles.where(shape, 0.1)} : {types([value, out])}"
        if is_tensor:
            return p.define(p.like(out), op)
        p.emit(op)
        return out

    def cursor(self) -> None:
        """A loop that carries an offset or size, beside its own index."""
        p, memory = self.p, self.memory
        with memory.loop(memory.dim(3), p.pick([1, 4, 8]), memory.index()) as (carried, _):
            memory.cursors.append(carried)
            self.block(p.pick([1, 2]))
            memory.cursors.pop()
            moved = scalars.apply(p, "addi", carried, p.constant(p.pick([-1, 1, 3, 8])))
            p.emit(f"scf.yield {moved} : index")

    def running_total(self) -> None:
        """A scan whose carry starts the next tile."""
        p = self.p
        shape, dim, element = [self.tiles.capacity([])], self.memory.dim(1), p.element()
        out = p.array_argument("memref", [dim], element)
        with self.memory.loop(dim, shape[0], scalars.literal(p, element)) as (carried, _):
            source, combiner = self.tiles.tile(shape, element), scalars.pick_combiner(p, element)
            p.any_zero |= combiner.endswith("numf")
            bound = scalars.combined_bound(combiner, 3, source.bound, largest(dim) + 3 * shape[0])
            totals, carry = p.like(source), p.like(carried)
            op = f"mask.scan {{ arith.{combiner} }} {source} into {carried} over [0]"
            op += self.tiles.order(combiner, element, bound)
            p.emit(f"{totals}, {carry} = {op} : {source.type}")
            p.emit(
                f"mask.store {totals}, {out}[{self.memory.axes[-1].index}] : {types([totals, out])}"
            )
            p.emit(f"scf.yield {carry} : {element}")

    def loop(self) -> None:
        with self.memory.loop(self.memory.dim(self.depth + 1), self.tiles.capacity([])):
            self.block(self.p.pick([1, 2, 3]))

    def branch(self) -> None:
        p = self.p
        condition = scalars.compare(p, "slt", self.memory.index(), p.constant(3))
        with p.region(f"scf.if {condition}", "} else"):
            self.block(1)
        with p.region(""):
            self.block(1)

    def buffer(self) -> None:
        """Two buffers that the statements of a loop use while it swaps them."""
        p = self.p
        shape, element = self.tiles.shape(), p.element()
        a, b = self.tiles.allocate(shape, element), self.tiles.allocate(shape, element)
        self.memory.share(a)
        if p.chance(0.6):
            self.block(p.pick([2, 3, 4]))
        else:
            self.memory.share(b)
            front, back = p.like(a), p.like(b)
            head = (
                f"scf.for {p.new('index')} = {p.constant(0)} to {p.size('p')} step {p.constant(1)}"
            )
            head += f" iter_args({front} = {a}, {back} = {b}) -> ({types([a, b])})"
            with p.region(f"{p.like(a)}:2 = {head}"):
                p.scope += [front, back]
                self.block(p.pick([2, 3]))
                p.emit(f"scf.yield {back}, {front} : {types([a, b])}")
        tile, origin = p.new(element, "tile", shape), self.tiles.origin(shape)
        out = p.array_argument("memref", shape, element)
        p.define(tile, f"mask.load {a}{origin} : {a.type} -> {tile.type}")
        p.emit(f"mask.store {tile}, {out}{origin} : {types([tile, out])}")

    def change_buffer(self) -> None:
        """Resizes a buffer, here or in a callee, or makes a view."""
        p = self.p
        known = [value for value in p.scope if value.kind in ("buffer", "memref")]
        if not known:
            self.store()
            return
        memory = p.pick([value for value in known if value.kind == "buffer"] or known)
        if memory.kind == "memref" or p.chance(0.3):
            view = self.memory.view(memory)
            self.memory.share(view)
            if p.chance(0.3):
                value = scalars.literal(p, view.element)
                p.emit(f"linalg.fill ins({value} : {value.type}) outs({view} : {view.type})")
        elif p.chance(0.75):
            self.tiles.resize(memory)
        else:
            name, kind = f"@resize{len(p.helpers)}", memory.type
            p.helpers.append(
                f"func.func private {name}(%b: {kind}, %n: index) {{\n"
                f"  mask.set_valid_shape %b to [{join(['%n'] * len(memory.shape))}] : {kind}\n"
                "  return\n}"
            )
            p.emit(f"func.call {name}({memory}, {self.memory.index()}) : ({kind}, index) -> ()")


def generate(p: Program) -> None:
    Statements(p).block(p.pick([1, 1, 1, 2]))
