"""More random tiles: moves, computed indices and masks, and bodies with calls and loops."""

import math

import scalars
from program import Value, join, types
from tile_memory import Shape
from tile_values import Producer, Tiles

INDEX_TYPES = ["i8", "i32", "i32", "i32", "i64", "index"]


class MovingTiles(Tiles):
    def producers(self, shape: Shape, element: str) -> list[Producer]:
        found = super().producers(shape, element)
        found += [self.slice, self.from_tile, self.call_in_map, self.loop_in_map]
        if shape:
            found += [self.concat, self.flip, self.strided, self.strided, self.below]
        if len(shape) > 1:
            found.append(self.rows)
        if len(shape) < 3 and element in ("i8", "i16", "i32", "i64"):
            found.append(self.vouched)
        return found

    def slice(self, shape: Shape, element: str) -> Value:
        p = self.p
        strides = [p.pick([0, 1, 1, 1, 2, 3] if math.prod(shape) < 64 else [0, 1]) for _ in shape]
        sides = [((size - 1) * step + 1, True) for size, step in zip(shape, strides, strict=True)]
        if len(shape) < 4 and p.chance(0.4):
            sides.insert(p.random.randint(0, len(sides)), (1, False))
        offsets = [p.pick([0, 0, 0, 1, 2]) for _ in sides]
        source = self.tile([s + o for (s, _), o in zip(sides, offsets, strict=True)], element)
        dims = [d for d, (_, spanned) in enumerate(sides) if spanned]
        return self.derive(
            source, shape, f"mask.slice {source}{offsets} strides {strides} dims {dims}"
        )

    def concat(self, shape: Shape, element: str) -> Value:
        p = self.p
        dim = p.random.randrange(len(shape))
        count = p.pick([n for n in (1, 2, 3, 4) if shape[dim] % n == 0])
        sizes, interleaved = [shape[dim] // count] * count, p.chance(0.5)
        if not interleaved and shape[dim] > 1:
            first = p.random.randrange(1, shape[dim])
            sizes = [first, shape[dim] - first]
        parts = [self.tile([*shape[:dim], size, *shape[dim + 1 :]], element) for size in sizes]
        result = p.new(element, "tile", shape)
        op = f"mask.concat {join(parts)} along {dim}{' interleaved' if interleaved else ''}"
        bound = max(part.bound for part in parts)
        return p.define(result, f"{op} : {types(parts)} -> {result.type}", bound)

    def flip(self, shape: Shape, element: str) -> Value:
        source = self.tile(shape, element)
        op = f"mask.flip {source} along {self.p.random.randrange(len(shape))} : {source.type}"
        return self.p.define(self.p.like(source), op, source.bound)

    def from_tile(self, shape: Shape, element: str) -> Value:
        p = self.p
        source = self.tile([self.capacity([])], element)
        index = self.tile(shape, p.pick(INDEX_TYPES))
        result = p.new(element, "tile", shape)
        op = f"mask.gather {source}[{index}]{self.where(shape, 0.2)}"
        op += f" : {source.type}[{index.type}] -> {result.type}"
        return p.define(result, op, source.bound)

    def rows(self, shape: Shape, element: str) -> Value:
        p = self.p
        dims = [self.memory.dim(3) if len(shape) < 4 else "pq"[d % 2] for d in range(len(shape))]
        table = self.memory.argument(dims, element, write=False)
        index = self.tile(shape[:1], p.pick(INDEX_TYPES))
        mask = self.in_range(index, p.size(table.shape[0]))
        indices = [index, *(p.constant(p.pick([0, 0, 1])) for _ in shape[1:])]
        result = p.new(element, "tile", shape)
        op = f"mask.gather {table}[{join(indices)}] where {mask} mask_dims [0]"
        return p.define(
            result, f"{op} : {table.type}[{types(indices)}] -> {result.type}", table.bound
        )

    def positions(self, shape: Shape, dim: int, element: str, start: Value, step: int) -> Value:
        """`start + step * iota`, which may wrap."""
        p = self.p
        iota = p.new(element, "tile", shape)
        p.define(iota, f"mask.iota along {dim} : {iota.type}")
        first = scalars.convert(p, start, element)
        return self.mapped(
            [iota],
            element,
            lambda lanes: scalars.apply(
                p, "addi", scalars.apply(p, "muli", lanes[0], p.constant(step, element)), first
            ),
        )

    def compared(self, positions: Value, lanes: list[Value]) -> Value:
        p = self.p
        bound = scalars.convert(p, self.memory.index(), positions.element)
        if p.chance(0.2):
            return scalars.compare(p, p.pick(["sgt", "sge", "ugt", "slt"]), bound, lanes[0])
        return scalars.compare(p, p.pick(["slt", "slt", "sle", "ult"]), lanes[0], bound)

    def some_positions(self, shape: Shape) -> Value:
        p = self.p
        dim, step = p.random.randrange(len(shape)), p.pick([1, 1, 1, 2, -1])
        found = self.positions(shape, dim, p.pick(INDEX_TYPES), self.memory.index(), step)
        if p.chance(0.85):
            return found
        op, divisor = p.pick(["remsi", "remui"]), p.constant(p.pick([5, 20, 70]), found.element)
        return self.mapped([found], found.element, lambda x: scalars.apply(p, op, x[0], divisor))

    def where(self, shape: Shape, probability: float) -> str:
        p = self.p
        with p.node() as pruned:
            if pruned or not shape or not p.chance(probability * 0.7):
                return super().where(shape, probability * 0.6)
            positions = self.some_positions(shape)
            mask = self.mapped([positions], "i1", lambda lanes: self.compared(positions, lanes))
            return f" where {mask}"

    def below(self, shape: Shape, element: str) -> Value:
        """One value from some position on."""
        positions, other = self.some_positions(shape), self.scalar(element)
        return self.mapped(
            [positions, self.tile(shape, element)],
            element,
            lambda lanes: scalars.select(self.p, self.compared(positions, lanes), lanes[1], other),
        )

    def strided(self, shape: Shape, element: str) -> Value:
        p = self.p
        dim = self.memory.dim(1)
        table = p.array_argument(self.memory.array_kind, [dim], element)
        index = self.some_positions(shape)
        result, other = p.new(element, "tile", shape), self.scalar(element)
        op = f"mask.gather {table}[{index}] where {self.in_range(index, p.size(dim))} else {other}"
        op += f" : {table.type}[{index.type}] -> {result.type}"
        return p.define(result, op, max(table.bound, other.bound))

    def call_in_map(self, shape: Shape, element: str) -> Value:
        p = self.p
        inputs = [self.tile(shape, element), self.tile(shape, "i1")]
        name, signature = f"@choose{len(p.helpers)}", f"({element}, i1, {element}) -> {element}"
        p.helpers.append(
            f"func.func private {name}(%a: {element}, %c: i1, %b: {element}) -> {element} {{\n"
            f"  %r = arith.select %c, %a, %b : {element}\n"
            f"  return %r : {element}\n}}"
        )
        other = scalars.literal(p, element)
        return self.mapped(
            inputs,
            element,
            lambda lanes: p.define(
                p.new(element), f"func.call {name}({join([*lanes, other])}) : {signature}"
            ),
        )

    def loop_in_map(self, shape: Shape, element: str) -> Value:
        p = self.p
        source, end = self.tile(shape, element), p.size("p")

        def body(lanes: list[Value]) -> Value:
            index, carried, result = p.new("index"), p.new(element), p.new(element)
            head = f"scf.for {index} = {p.constant(0)} to {end} step {p.constant(1)}"
            with p.region(f"{result} = {head} iter_args({carried} = {lanes[0]}) -> {element}"):
                value = scalars.expression(p, element, [carried, p.pick([index, lanes[0]])])
                p.emit(f"scf.yield {value} : {element}")
            return result

        return self.mapped([source], element, body)

    def vouched(self, shape: Shape, element: str) -> Value:
        """`a + b + ab` is associative and commutative, and no known combiner."""
        p = self.p
        dim, step = p.random.randint(0, len(shape)), self.capacity(shape)
        whole = [*shape[:dim], step, *shape[dim:]]

        def body(acc: Value, _: int) -> Value:
            source, result = self.tile(whole, element), p.like(acc)
            (a, b), declared = self.lanes([source, acc])
            op = f"mask.reduce {source} into {acc} over [{dim}]{self.where(whole, 0.2)} associative"
            with p.region(f"{result} = {op} : {source.type} {declared}"):
                product = scalars.apply(p, "muli", a, b)
                total = scalars.apply(p, "addi", scalars.apply(p, "addi", a, b), product)
                p.emit(f"mask.yield {total} : {element}")
            return result

        total = self.accumulate(self.init(shape, element), step, body)
        return total if shape else self.derive(total, shape, f"mask.broadcast {total}")
