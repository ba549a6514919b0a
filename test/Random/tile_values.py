"""Random tiles. Asked for a tile of some type, it picks an op and asks for that op's operands."""

import math
from collections.abc import Callable, Sequence

import scalars
from program import FLOATS, INTEGERS, Program, Value, affine_map, join, largest, types
from tile_memory import Memory, Shape

Producer = Callable[[Shape, str], Value]

CAPACITIES = [1, 2, 3, 4, 4, 4, 5, 7, 8, 8, 8, 12, 16, 16, 16, 17, 32, 64, 100, 256]
INNER_KINDS = {"f32": ("float_dot", "f32"), "f64": ("max_plus", "f64"), "i32": ("int8_dot", "i8")}
NARROWER = {"i16": ["i8"], "i32": ["i8", "i16"], "i64": ["i32"], "f32": ["f16", "bf16"]}


class Tiles:
    def __init__(self, p: Program) -> None:
        self.p = p
        self.memory = Memory(p)
        self.capacities = p.random.choices(CAPACITIES, k=3)
        # Most tiles are small, since large ones take LLVM far longer.
        self.most_elements = min(p.pick([64, 64, 128, 128, 256, 2048]), p.largest_tile)
        self.depth = 0
        # How many more ops may be more than a load.
        self.budget = p.pick([3, 6, 10])

    def capacity(self, others: Shape) -> int:
        room = self.most_elements // math.prod(others)
        fitting = [size for size in self.capacities if size <= room]
        return self.p.pick(fitting or [1, 2])

    def shape(self) -> list[int]:
        shape: list[int] = []
        for _ in range(self.p.pick([0, 1, 1, 1, 1, 1, 2, 2, 2, 2, 2, 3, 4])):
            shape.insert(0, self.capacity(shape))
        return shape

    def tile(self, shape: Shape, element: str) -> Value:
        p = self.p
        with p.node() as pruned:
            result = p.new(element, "tile", shape)
            known = [value for value in p.scope if value.type == result.type]
            if known and not pruned and p.chance(0.35):
                return p.pick(known)
            self.depth += 1
            if pruned or self.budget <= 0 or p.chance(0.1 * self.depth):
                result = self.load(shape, element, plain=pruned)
            else:
                self.budget -= 1
                result = p.pick(self.producers(shape, element))(shape, element)
            self.depth -= 1
            p.scope.append(result)
            return result

    def producers(self, shape: Shape, element: str) -> list[Producer]:
        """The ops that can give such a tile. A common one is listed several times."""
        found: list[Producer] = [self.map] * 5
        found += [self.pad, self.pad, self.narrow, self.broadcast, self.branch]
        found += [self.carry, self.call, self.gather, self.stage]
        if math.prod(shape) <= 64:
            found.append(self.through_vector)
        if shape:
            found += [self.broadcast, self.transpose, self.reshape, self.scan]
        if shape and element in INTEGERS:
            found.append(self.iota)
        if 0 < len(shape) < 4:
            found += [self.reduce, self.reduce, self.reduce, self.contract, self.contract]
        if len(shape) == 2 and element in INNER_KINDS and math.prod(shape) <= 128:
            found.append(self.inner_tiled)
        return found

    def scalar(self, element: str) -> Value:
        p = self.p
        with p.node() as pruned:
            if pruned or p.chance(0.6):
                return scalars.literal(p, element)
            if self.budget <= 0 or p.chance(0.5):
                value = p.scalar_argument(element, ":whole")
                value.bound = 4
                return value
            self.budget -= 1
            if element == "index" and (shape := self.shape()):
                tile = self.tile(shape, p.element())
                op = f"mask.valid_dim {tile}, {p.random.randrange(len(shape))} : {tile.type}"
                return p.define(p.new(element), op)
            return p.pick([self.reduce, self.reduce, self.contract])([], element)

    def init(self, shape: Shape, element: str) -> Value:
        if not shape:
            return self.scalar(element)
        return self.splat(shape, element) if self.p.chance(0.5) else self.tile(shape, element)

    def where(self, shape: Shape, probability: float) -> str:
        """An extra mask, or nothing."""
        p = self.p
        with p.node() as pruned:
            if pruned or not p.chance(probability):
                return ""
            if not shape or p.chance(0.6):
                return f" where {self.tile(shape, 'i1')}"
            dims = sorted(p.random.sample(range(len(shape)), p.random.randrange(len(shape))))
            return f" where {self.tile([shape[d] for d in dims], 'i1')} mask_dims {dims}"

    def sizes(self, shape: Shape) -> str:
        with self.p.node() as pruned:
            if pruned or not shape or self.p.chance(0.85):
                return ""
            return f" sizes [{self.memory.indices(len(shape))}]"

    def load(self, shape: Shape, element: str, *, plain: bool = False) -> Value:
        p = self.p
        place = self.memory.place(shape, element, write=False, plain=plain)
        sizes, where = self.sizes(shape), self.where(shape, 0.12 if self.depth < 4 else 0)
        other = self.scalar(element) if not plain and p.chance(0.2) else None
        result = p.new(element, "tile", shape)
        result.positive = place.memory.positive and place.forward and bool(shape) and not where
        op = f"mask.load {place}{sizes} dims {place.dims}{where}{f' else {other}' if other else ''}"
        bound = max(place.memory.bound, other.bound if other else 1)
        return p.define(result, f"{op} : {place.memory.type} -> {result.type}", bound)

    def lanes(self, tiles: Sequence[Value]) -> tuple[list[Value], str]:
        """The arguments of a region over `tiles`, and their declaration."""
        lanes = [self.p.new(tile.element) for tile in tiles]
        for lane, tile in zip(lanes, tiles, strict=True):
            lane.bound, lane.positive = tile.bound, tile.positive
        return lanes, f"({join([f'{lane}: {lane.element}' for lane in lanes])})"

    def mapped(
        self, inputs: Sequence[Value], element: str, body: Callable[[list[Value]], Value]
    ) -> Value:
        p = self.p
        result = p.new(element, "tile", inputs[0].shape)
        lanes, declared = self.lanes(inputs)
        op = f"mask.map {join(inputs)} : {types(inputs)} -> {result.type} {declared}"
        with p.region(f"{result} = {op}"):
            value = body(lanes)
            p.emit(f"mask.yield {value} : {element}")
        result.bound = value.bound
        return result

    def map(self, shape: Shape, element: str, *more: Value) -> Value:
        p = self.p
        kinds = [element if p.chance(0.7) else p.element() for _ in range(p.pick([1, 1, 2, 2, 3]))]
        inputs = [*more, *(self.tile(shape, kind) for kind in kinds)]
        captured = [self.scalar(element)] if p.chance(0.2) else []
        return self.mapped(
            inputs, element, lambda lanes: scalars.expression(p, element, lanes + captured)
        )

    def pad(self, shape: Shape, element: str) -> Value:
        p = self.p
        source, value = self.tile(shape, element), self.scalar(element)
        dims = f" dims [{p.random.randrange(len(shape))}]" if shape and p.chance(0.3) else ""
        op = f"mask.pad {source} with {value}{dims} : {source.type}"
        return p.define(p.like(source), op, max(source.bound, value.bound))

    def narrow(self, shape: Shape, element: str) -> Value:
        source = self.tile(shape, element)
        op = f"mask.narrow {source} to [{self.memory.indices(len(shape))}] : {source.type}"
        return self.p.define(self.p.like(source), op, source.bound)

    def derive(self, source: Value, shape: Shape, op: str, bound: float = 1) -> Value:
        result = self.p.new(source.element, "tile", shape)
        op = f"{op} : {source.type} -> {result.type}"
        return self.p.define(result, op, max(source.bound, bound))

    def splat(self, shape: Shape, element: str) -> Value:
        source = self.scalar(element)
        return self.derive(source, shape, f"mask.broadcast {source}")

    def broadcast(self, shape: Shape, element: str) -> Value:
        if not shape or self.p.chance(0.15):
            return self.splat(shape, element)
        added = [d for d in range(len(shape)) if self.p.chance(0.4)] or [0]
        source = self.tile([size for d, size in enumerate(shape) if d not in added], element)
        return self.derive(source, shape, f"mask.broadcast {source} along {added}")

    def transpose(self, shape: Shape, element: str) -> Value:
        order = self.p.random.sample(range(len(shape)), len(shape))
        source = self.tile([shape[order.index(d)] for d in range(len(shape))], element)
        return self.derive(source, shape, f"mask.transpose {source} by {order}")

    def reshape(self, shape: Shape, element: str) -> Value:
        p = self.p
        if len(shape) > 1 and p.chance(0.6):
            other = [shape[0] * shape[1], *shape[2:]]
        else:
            factor = p.pick([f for f in range(1, shape[-1] + 1) if shape[-1] % f == 0])
            other = [*shape[:-1], shape[-1] // factor, factor]
        source, value = self.tile(other, element), self.scalar(element)
        return self.derive(source, shape, f"mask.reshape {source} with {value}", value.bound)

    def iota(self, shape: Shape, element: str) -> Value:
        result = self.p.new(element, "tile", shape)
        dim = self.p.random.randrange(len(shape))
        return self.p.define(result, f"mask.iota along {dim} : {result.type}")

    def through_vector(self, shape: Shape, element: str) -> Value:
        p = self.p
        source, value = self.tile(shape, element), self.scalar(element)
        vector = p.new(element, "vector", shape)
        p.define(vector, f"mask.to_vector {source} with {value} : {source.type}")
        op = f"mask.from_vector {vector} : {source.type}"
        return p.define(p.like(source), op, max(source.bound, value.bound))

    def in_range(self, index: Value, size: Value) -> Value:
        p = self.p

        def is_inside(lanes: list[Value]) -> Value:
            position = lanes[0]
            if position.element != "index":
                op = f"arith.index_cast {position} : {position.element} to index"
                position = p.define(p.new("index"), op)
            return scalars.compare(p, "ult", position, size)

        return self.mapped([index], "i1", is_inside)

    def gather(self, shape: Shape, element: str) -> Value:
        """Its mask switches off the indices that are out of range."""
        p = self.p
        dim = self.memory.dim(1)
        table = p.array_argument(self.memory.array_kind, [2, dim], element)
        index = self.tile(shape, p.pick(["i8", "i32", "i32", "i64", "index"]))
        mask = self.in_range(index, p.size(dim))
        result = p.new(element, "tile", shape)
        op = f"mask.gather {table}[{p.constant(1)}, {index}] where {mask}"
        op += f" : {table.type}[index, {index.type}] -> {result.type}"
        return p.define(result, op, table.bound)

    def accumulate(self, init: Value, step: int, body: Callable[[Value, int], Value]) -> Value:
        """Runs `body` on an accumulator once, or in a loop. It is told how often it may run."""
        p = self.p
        if len(self.memory.axes) > 2 or p.chance(0.4):
            return body(init, 1)
        dim = self.memory.dim(len(init.shape) + 1)
        with self.memory.loop(dim, step, init) as (carried, result):
            carried.bound = init.bound
            updated = body(carried, largest(dim) // step + 3)
            p.emit(f"scf.yield {updated} : {init.type}")
        result.bound = updated.bound
        return result

    def reduce(self, shape: Shape, element: str) -> Value:
        p = self.p
        sizes = [(size, False) for size in shape]
        for _ in range(p.pick([1, 1, 1, 2]) if len(shape) < 3 else 1):
            step = self.capacity([size for size, _ in sizes])
            sizes.insert(p.random.randint(0, len(sizes)), (step, True))
        whole = [size for size, _ in sizes]
        dims = [d for d, (_, reduced) in enumerate(sizes) if reduced]
        if p.chance(0.12):
            return self.argmax(whole, dims, self.init(shape, element))

        def body(acc: Value, rounds: int) -> Value:
            if p.chance(0.15):
                return self.fold(self.tile(whole, p.element()), acc, dims)
            source, combiner = self.tile(whole, element), scalars.pick_combiner(p, element)
            p.any_zero |= combiner.endswith("numf")
            count = rounds * math.prod(whole[d] for d in dims)
            bound = scalars.combined_bound(combiner, acc.bound, source.bound, count)
            op = f"mask.reduce {{ arith.{combiner} }} {source} into {acc} over {dims}"
            op += self.where(whole, 0.2) + self.order(combiner, element, bound)
            return p.define(p.like(acc), f"{op} : {source.type}", bound)

        return self.accumulate(self.init(shape, element), step, body)

    def fold(self, source: Value, acc: Value, dims: list[int]) -> Value:
        """A reduction by any region. It is ordered, in case that is a known combiner."""
        p = self.p
        result = p.like(acc)
        lanes, declared = self.lanes([source, result])
        op = f"mask.reduce {source} into {acc} over {dims} ordered : {source.type} -> {acc.type}"
        with p.region(f"{result} = {op} {declared}"):
            p.emit(f"mask.yield {scalars.expression(p, acc.element, lanes)} : {acc.element}")
        return result

    def order(self, combiner: str, element: str, bound: float) -> str:
        ordered = self.p.chance(0.1) or scalars.needs_order(combiner, element, bound)
        return " ordered" if ordered else ""

    def argmax(self, whole: Shape, dims: list[int], init: Value) -> Value:
        p = self.p
        key = p.pick(["f32", "i32"])
        inputs = [self.tile(whole, key), self.tile(whole, init.element)]
        inits = [self.init([int(size) for size in init.shape], key), init]
        results = [p.like(value) for value in inits]
        lanes, declared = self.lanes(inputs + inits)
        op = f"mask.reduce {join(inputs)} into {join(inits)} over {dims}{self.where(whole, 0.2)}"
        with p.region(f"{join(results)} = {op} : {types(inputs)} {declared}"):
            best = scalars.argmax(p, lanes[:2], lanes[2:])
            p.emit(f"mask.yield {join(best)} : {types(best)}")
        return results[1]

    def scan(self, shape: Shape, element: str) -> Value:
        p = self.p
        dim = p.random.randrange(len(shape))
        source, combiner = self.tile(shape, element), scalars.pick_combiner(p, element)
        p.any_zero |= combiner.endswith("numf")
        init = self.init([*shape[:dim], *shape[dim + 1 :]], element)
        result, carry = p.like(source), p.like(init)
        result.bound = scalars.combined_bound(combiner, init.bound, source.bound, shape[dim])
        op = f"mask.scan {{ arith.{combiner} }} {source} into {init} over [{dim}]"
        op += " reverse" if p.chance(0.3) else ""
        p.emit(
            f"{result}, {carry} = {op}{self.order(combiner, element, result.bound)} : {source.type}"
        )
        p.scope.append(carry)
        return result

    def contract(self, shape: Shape, element: str) -> Value:
        p = self.p
        loops = [*shape, self.capacity([math.isqrt(math.prod(shape)) * 2])]
        sides: list[list[int]] = [[len(shape)], [len(shape)]]
        for loop in range(len(shape)):
            for side in p.pick([[loop % 2]] * 6 + [[0], [1], [0, 1], []]):
                sides[side].append(loop)
        for loops_of_side in sides:
            p.random.shuffle(loops_of_side)
        maps = [affine_map(len(loops), [f"d{d}" for d in s]) for s in [*sides, range(len(shape))]]

        def body(acc: Value, rounds: int) -> Value:
            kinds = [element, element, *NARROWER.get(element, [])]
            a, b = (self.tile([loops[d] for d in side], p.pick(kinds)) for side in sides)
            bound = acc.bound + a.bound * b.bound * rounds * loops[-1]
            op = f"mask.contract {a}, {b} into {acc} indexing_maps [{join(maps)}]"
            if element in FLOATS:
                op += self.order("addf", element, bound)
            elif element != "index":
                op += "".join(f" {side}_unsigned" for side in ("lhs", "rhs") if p.chance(0.25))
            return p.define(p.like(acc), f"{op} : {types([a, b])} into {acc.type}", bound)

        return self.accumulate(self.init(shape, element), loops[-1], body)

    def inner_tiled(self, shape: Shape, element: str) -> Value:
        p = self.p
        (kind, source), outer, inner = INNER_KINDS[element], p.pick([1, 2, 3]), p.pick([1, 2, 4])
        a, b = (self.tile([outer, size, inner], source) for size in shape)
        acc = self.init(shape, element)
        bound = acc.bound + 2 * a.bound * b.bound * outer * inner
        maps = join([affine_map(1, ["d0"]), affine_map(1, ["d0"]), affine_map(1, [])])
        op = f"mask.inner_tiled {a}, {b} into {acc}"
        op += f" kind #mask.{kind}<m = {shape[0]}, n = {shape[1]}, k = {inner}>"
        op += f" indexing_maps [{maps}]"
        op += self.order("addf" if kind == "float_dot" else "", element, bound)
        return p.define(p.like(acc), f"{op} : {types([a, b])} into {acc.type}", bound)

    def branch(self, shape: Shape, element: str) -> Value:
        p = self.p
        condition = scalars.compare(p, "slt", self.memory.index(), p.constant(3))
        result = p.new(element, "tile", shape)
        if p.chance(0.4):
            a, b = self.tile(shape, element), self.tile(shape, element)
            p.define(result, f"arith.select {condition}, {a}, {b} : {a.type}")
        else:
            with p.region(f"{result} = scf.if {condition} -> {result.type}", "} else"):
                p.emit(f"scf.yield {(a := self.tile(shape, element))} : {a.type}")
            with p.region(""):
                p.emit(f"scf.yield {(b := self.tile(shape, element))} : {b.type}")
        result.bound = max(a.bound, b.bound)
        return result

    def carry(self, shape: Shape, element: str) -> Value:
        """A loop whose tile may lose lanes as it goes."""
        p = self.p
        init = self.tile(shape, element)
        if len(self.memory.axes) < 3 and p.chance(0.7):
            step = p.pick(shape or [1])
            with self.memory.loop(self.memory.dim(len(shape) + 1), step, init) as (carried, result):
                p.scope.append(carried)
                p.emit(f"scf.yield {self.map(shape, element, carried)} : {init.type}")
            return result
        left, carried, result = p.new("index"), p.like(init), p.like(init)
        state = f"index, {init.type}"
        head = f"scf.while ({left} = {p.size('p')}, {carried} = {init}) : ({state}) -> ({state})"
        with p.region(f"{p.new('index')}, {result} = {head}", "} do"):
            more = scalars.compare(p, "sgt", left, p.constant(0))
            p.emit(f"scf.condition({more}) {left}, {carried} : {state}")
        with p.region(""):
            p.emit(f"^bb0({left}: index, {carried}: {init.type}):")
            updated = self.map(shape, element, carried)
            p.emit(
                f"scf.yield {scalars.apply(p, 'subi', left, p.constant(2))}, {updated} : {state}"
            )
        return result

    def call(self, shape: Shape, element: str) -> Value:
        p = self.p
        source = self.tile(shape, element)
        name, kind = f"@narrow{len(p.helpers)}", source.type
        p.helpers.append(
            f"func.func private {name}(%t: {kind}, %n: index) -> {kind} {{\n"
            f"  %r = mask.narrow %t to [{join(['%n'] * len(shape))}] : {kind}\n"
            f"  return %r : {kind}\n}}"
        )
        op = f"func.call {name}({source}, {self.memory.index()}) : ({kind}, index) -> {kind}"
        return p.define(p.like(source), op, source.bound)

    def allocate(self, shape: Shape, element: str) -> Value:
        """A buffer with every element written."""
        p = self.p
        buffer = p.new(element, "buffer", shape)
        fill = self.splat(shape, element)
        p.define(buffer, f"mask.alloc_tile : {buffer.type}", fill.bound)
        p.emit(f"mask.store {fill}, {buffer}{self.origin(shape)} : {types([fill, buffer])}")
        return buffer

    def origin(self, shape: Shape) -> str:
        return f"[{join([self.p.constant(0)] * len(shape))}]"

    def resize(self, buffer: Value) -> None:
        sizes = self.memory.indices(len(buffer.shape))
        self.p.emit(f"mask.set_valid_shape {buffer} to [{sizes}] : {buffer.type}")

    def stage(self, shape: Shape, element: str) -> Value:
        """A tile that has been through a buffer."""
        p = self.p
        source, buffer = self.tile(shape, element), self.allocate(shape, element)
        origin = self.origin(shape)
        if p.chance(0.6):
            self.resize(buffer)
        where = self.where(shape, 0.2)
        p.emit(f"mask.store {source}, {buffer}{origin}{where} : {types([source, buffer])}")
        if p.chance(0.3):
            self.resize(buffer)
        memory = self.memory.view(buffer) if p.chance(0.25) else buffer
        op = f"mask.load {memory}{origin} : {memory.type} -> {source.type}"
        return p.define(p.like(source), op, max(source.bound, buffer.bound))
