"""Random narrow and interleaved data: quantized products, pixels, clamps and complex numbers."""

import math
from collections.abc import Sequence

from program import Dim, Program, Value, affine_map, join, types

# An array with its subscripts, in the loops d0, d1 and so on.
Operand = tuple[Value, Sequence[str]]


class Narrow:
    def __init__(self, p: Program) -> None:
        self.p = p

    def size(self, *choices: Dim) -> Dim:
        return self.p.pick(choices)

    def argument(self, shape: Sequence[Dim], element: str) -> Value:
        data = "whole" if "f" in element else self.p.pick(["bits", "bits", "special"])
        return self.p.array_argument("tensor", shape, element, data)

    def weights(self, shape: Sequence[Dim], element: str) -> Value:
        p = self.p
        if element not in ("i8", "i16") or not all(isinstance(d, int) for d in shape):
            return self.argument(shape, element)
        data = p.random.randbytes(math.prod(map(int, shape)) * int(element[1:]) // 8)
        result = p.new(element, "tensor", shape)
        return p.define(result, f'arith.constant dense<"0x{data.hex()}"> : {result.type}')

    def empty(self, shape: Sequence[Dim], element: str) -> Value:
        sizes = [self.p.size(dim) for dim in shape if isinstance(dim, str)]
        result = self.p.new(element, "tensor", shape)
        return self.p.define(result, f"tensor.empty({join(sizes)}) : {result.type}")

    def start(self, shape: Sequence[Dim], element: str, *, filled: bool = False) -> Value:
        p = self.p
        if not filled and p.chance(0.5):
            return self.argument(shape, element)
        room, value = self.empty(shape, element), p.constant(p.pick([0, 0, 3]), element)
        fill = f"linalg.fill ins({value} : {element}) outs({room} : {room.type})"
        return p.define(p.like(room), f"{fill} -> {room.type}")

    def generic(self, inputs: Sequence[Operand], out: Operand, loops: int, *body: str) -> Value:
        """The body takes %x0, %x1 and so on, and %old. It defines %r."""
        p, result = self.p, self.p.like(out[0])
        maps = join([affine_map(loops, subscripts) for _, subscripts in [*inputs, out]])
        kinds = ['"parallel"' if f"d{k}" in out[1] else '"reduction"' for k in range(loops)]
        values = [value for value, _ in inputs]
        traits = f"indexing_maps = [{maps}], iterator_types = [{join(kinds)}]"
        head = f"{result} = linalg.generic {{{traits}}}"
        head += f" ins({join(values)} : {types(values)})" * bool(values)
        with p.region(f"{head} outs({out[0]} : {out[0].type})", f"}} -> {result.type}"):
            elements = [f"%x{k}: {value.element}" for k, value in enumerate(values)]
            p.emit(f"^bb0({join([*elements, f'%old: {result.element}'])}):")
            for line in (*body, f"linalg.yield %r : {result.element}"):
                p.emit(line)
        return result

    def shuffled(self, sizes: dict[str, Dim], loops: Sequence[str]) -> tuple[list[Dim], list[str]]:
        order = list(loops)
        if self.p.chance(0.4):
            self.p.random.shuffle(order)
        return [sizes[loop] for loop in order], order

    def product(self) -> Value:
        """Rows d0, columns d1, a batch or groups d2, the depth d3 and perhaps a window d4."""
        p = self.p
        sizes: dict[str, Dim] = {
            "d0": self.size("m", "m", 1, 8, 13),
            "d1": self.size("k", "k", 9, 16, 35),
            "d2": self.size(1, 1, 2, "p"),
            "d3": self.size("q", "3q", 2, 7, 32, 67),
        }
        shape, left = self.shuffled(sizes, ["d0", "d2", "d3"])
        right = ["d1", "d3"] + ["d2"] * p.chance(0.6)
        if p.chance(0.2):
            sizes["d4"], rows = 3, sizes["d0"]
            shape[left.index("d0")] = rows + 2 if isinstance(rows, int) else f"{rows}+2"
            left[left.index("d0")] = "d0 + d4"
            right.append("d4")
        is_float = p.chance(0.15)
        wide = "f32" if is_float else "i32"
        narrow = p.pick(["bf16", "f16"]) if is_float else ""
        elements = [narrow or p.pick(["i8"] * 6 + ["i16", "i4"]) for _ in range(2)]
        right_shape, right = self.shuffled(sizes, right)
        inputs: list[Operand] = [
            (self.argument(shape, elements[0]), left),
            (self.weights(right_shape, elements[1]), right),
        ]
        body = []
        for k, element in enumerate(elements):
            cast = "extf" if is_float else p.pick(["extsi", "extsi", "extui"])
            shifts = not is_float and p.chance(0.25)
            body.append(f"%{'w' if shifts else 'f'}{k} = arith.{cast} %x{k} : {element} to {wide}")
            if shifts:
                along = p.pick(["", "", "d0", "d1", "d3"]).split()
                body.append(
                    f"%f{k} = arith.{p.pick(['subi', 'addi'])} %w{k}, %x{len(inputs)} : i32"
                )
                inputs.append((self.argument([sizes[loop] for loop in along], "i32"), along))
        kind = wide[0]
        body += [
            f"%t = arith.mul{kind} %f0, %f1 : {wide}",
            f"%r = arith.add{kind} %old, %t : {wide}",
        ]
        shape, kept = self.shuffled(sizes, ["d2", "d0", "d1"])
        sums_groups = not is_float and p.chance(0.3)
        out = self.start(shape, wide, filled=sums_groups)
        result = self.generic(inputs, (out, kept), len(sizes), *body)
        if not sums_groups:
            return result
        shape, along = self.shuffled(sizes, [p.pick(["d0", "d1"]), "d2"])
        inputs = [(result, kept), (self.argument(shape, "i32"), along)]
        out = self.start([sizes["d0"], sizes["d1"]], "i32")
        step = ["%t = arith.muli %x0, %x1 : i32", "%r = arith.addi %old, %t : i32"]
        return self.generic(inputs, (out, ["d0", "d1"]), 3, *step)

    def pixels(self) -> Value:
        p = self.p
        element, width = p.pick(["i8", "i8", "i8", "i16", "i32", "i4"]), p.pick([2, 3, 4, 4, 5])
        rows: Dim = self.size("p", 1, 3)
        if p.chance(0.3):
            x = self.argument([rows, f"{width}n"], element)
            choices = [["d0", f"{width} * d1 + {k}"] for k in range(width)]
        else:
            x = self.argument([rows, "n", width], element)
            choices = [["d0", "d1", str(k)] for k in range(width)]
        shape: list[Dim] = [rows, "n"]
        kept = ["d0", "d1"]
        if len(x.shape) == 3 and p.chance(0.6):
            made = p.pick([width, width, width - 1])
            choices += [["d0", "d1", f"{made - 1} - d2"], ["d0", "d1", f"d2 + {width - made}"]] * 3
            place = p.pick([0, 2, 2])
            shape.insert(place, made)
            kept.insert(place, "d2")
        out = (self.start(shape, element), kept)
        first, second = ((x, p.pick(choices)) for _ in range(2))
        body = p.pick([f"arith.subi %x0, %x1 : {element}", f"arith.ori %x0, %x0 : {element}"])
        return self.generic([first, second], out, len(kept), f"%r = {body}")

    def clamps(self) -> Value:
        p = self.p
        element = p.pick(["i8", "i32"])
        channels: list[Dim] = [3] * p.chance(0.25)
        x = self.argument(["p+1", "k+1", *channels], element)
        out = self.start(["q", "n", *channels], element)
        kept = [f"d{k}" for k in range(len(out.shape))]
        has_window = p.chance(0.4)
        loops = len(kept) + has_window
        body = [f"%i{k} = linalg.index {k} : index" for k in range(loops)]
        for dim, length in enumerate(("p+1", "k+1")):
            moved = f"{p.pick([1, 1, 1, 2, 3, -1])} * d{dim} + {p.pick([0, 0, 0, 1])} * d0 + s0"
            moved += f" + {p.pick([1, -1, 2])} * d{loops - 1}" * has_window
            shift = p.scalar_argument("index", p.pick(["-2", "0", "1", "m-30", "-1000"]))
            indices = join([f"%i{k}" for k in range(loops)])
            sum_map = affine_map(loops, [moved]).replace(") ->", ")[s0] ->")
            body += [
                f"%a{dim} = affine.apply {sum_map}({indices})[{shift}]",
                f"%last{dim} = arith.subi {p.size(length)}, {p.constant(1)} : index",
                f"%b{dim} = arith.maxsi %a{dim}, {p.constant(0)} : index",
                f"%past{dim} = arith.cmpi {p.pick(['sgt', 'sge'])}, %b{dim}, %last{dim} : index",
                f"%c{dim} = arith.select %past{dim}, %last{dim}, %b{dim} : index",
            ]
        body += [
            f"%v = tensor.extract {x}[{join(['%c0', '%c1', '%i2'][: len(kept)])}] : {x.type}",
            f"%r = arith.addi %old, %v : {element}",
        ]
        window = [(self.argument([3], element), [f"d{loops - 1}"])] if has_window else []
        return self.generic(window, (out, kept), loops, *body)

    def complex_array(self, shape: Sequence[Dim], part: str) -> Value:
        """Made from pairs, or from two planes."""
        loops = [f"d{k}" for k in range(len(shape))]
        if self.p.chance(0.5):
            pairs = self.argument([*shape, 2], part)
            inputs: list[Operand] = [(pairs, [*loops, str(k)]) for k in range(2)]
        else:
            inputs = [(self.argument(shape, part), loops) for _ in range(2)]
        out = self.empty(shape, f"complex<{part}>")
        body = [f"%r = complex.create %x0, %x1 : {out.element}"]
        if self.p.chance(0.5):
            body = [body[0].replace("%r", "%z"), f"%r = complex.conj %z : {out.element}"]
        return self.generic(inputs, (out, loops), len(loops), *body)

    def complex_product(self) -> Value:
        p = self.p
        part = p.pick(["f32", "f64"])
        sizes: dict[str, Dim] = {"d0": self.size("m", 2, 9), "d1": self.size("k", 1, 12), "d2": "q"}
        operands = []
        for loops in (["d0", "d2"], ["d2", "d1"], ["d0", "d1"]):
            shape, order = self.shuffled(sizes, loops)
            operands.append((self.complex_array(shape, part), order))
        number = f"complex<{part}>"
        step = [f"%t = complex.mul %x0, %x1 : {number}", f"%r = complex.add %old, %t : {number}"]
        z = self.generic(operands[:2], operands[2], 3, *step)
        p.any_zero = True
        planes = ["d0", "d1"]
        p.results.append(
            self.generic(
                [(z, planes)],
                (self.empty(z.shape, part), planes),
                2,
                f"%r = complex.im %x0 : {number}",
            )
        )
        return self.generic(
            [(z, planes)], (self.empty(z.shape, part), planes), 2, f"%r = complex.re %x0 : {number}"
        )


def generate(p: Program) -> None:
    narrow = Narrow(p)
    kinds = [narrow.product] * 4 + [narrow.pixels] * 2 + [narrow.clamps, narrow.complex_product]
    p.results.append(p.pick(kinds)())
