"""Prints a function that is a seeded random graph of linalg ops on tensors.

Every tensor is n long in each dimension, so any two of one rank fit together. Elements are
integers, so results are exact. The ops share destinations and operands in every way that fusion
and the reuse of storage must get right.
"""

import random
import sys

TYPES = ["tensor<i32>", "tensor<?xi32>", "tensor<?x?xi32>"]
EMPTIES = ["%e0", "%e1", "%e2"]
SUBSCRIPTS = [[""], ["i", "j"], ["i, j", "i, j", "j, i"]]
PROLOGUE = """\
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %seven = arith.constant 7 : i32
  %n = tensor.dim %v, %c0 : tensor<?xi32>
  %less = arith.subi %n, %c1 : index
  %e0 = tensor.empty() : tensor<i32>
  %e1 = tensor.empty(%n) : tensor<?xi32>
  %e2 = tensor.empty(%n, %n) : tensor<?x?xi32>"""


class Graph:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.values = [["%s"], ["%v"], ["%a", "%b"]]
        self.lines: list[str] = []

    def emit(self, text: str) -> str:
        name = f"%{len(self.lines)}"
        self.lines.append(f"  {name} = {text}")
        return name

    def define(self, rank: int, text: str) -> None:
        self.values[rank].append(self.emit(text))

    def pick(self, rank: int) -> str:
        """Mostly a recent value, so that chains form."""
        return self.random.choice(self.values[rank][-self.random.choice([1, 1, 2, 9]) :])

    def destination(self, rank: int) -> str:
        return self.random.choice([EMPTIES[rank], self.pick(rank)])

    def fill(self) -> None:
        rank = self.random.randrange(3)
        outs = f"outs({self.destination(rank)} : {TYPES[rank]}) -> {TYPES[rank]}"
        self.define(rank, f"linalg.fill ins(%seven : i32) {outs}")

    def generic(self) -> None:
        """An elementwise op or a reduction over two loops."""
        ranks = [2] + [self.random.randrange(3) for _ in range(self.random.randrange(3))]
        rank = self.random.choice([0, 1, 1, 2, 2, 2, 2])
        subscripts = [self.random.choice(SUBSCRIPTS[r]) for r in [*ranks, rank]]
        dest = self.destination(rank) if rank == 2 else self.pick(rank)
        terms = [f"%x{k}" for k in range(len(ranks))]
        arguments = ", ".join(f"{name}: i32" for name in [*terms, "%old"])
        body = []
        if self.random.random() < 0.25:
            body += [f"%index = linalg.index {self.random.randrange(2)} : index"]
            body += ["%where = arith.index_cast %index : index to i32"]
            terms.append("%where")
        value = terms[0]
        for k, term in enumerate(terms[1:]):
            op = self.random.choice(["subi", "muli", "xori"])
            body.append(f"%t{k} = arith.{op} {value}, {term} : i32")
            value = f"%t{k}"
        if self.random.random() < 0.3:
            body.append(f"%costly = math.absi {value} : i32")
            value = "%costly"
        if rank < 2 or (dest not in EMPTIES and self.random.random() < 0.5):
            body.append(f"%new = arith.addi %old, {value} : i32")
            value = "%new"
        maps = ", ".join(f"affine_map<(i, j) -> ({s})>" for s in subscripts)
        loops = ", ".join('"parallel"' if x in subscripts[-1] else '"reduction"' for x in "ij")
        ins = f"{', '.join(map(self.pick, ranks))} : {', '.join(TYPES[r] for r in ranks)}"
        self.define(
            rank,
            f"linalg.generic {{indexing_maps = [{maps}], iterator_types = [{loops}]}} "
            f"ins({ins}) outs({dest} : {TYPES[rank]}) {{ ^bb0({arguments}): {' '.join(body)} "
            f"linalg.yield {value} : i32 }} -> {TYPES[rank]}",
        )

    def arithmetic(self) -> None:
        rank = self.random.randrange(3)
        self.define(rank, f"arith.subi {self.pick(rank)}, {self.pick(rank)} : {TYPES[rank]}")

    def matmul(self) -> None:
        ins = f"ins({self.pick(2)}, {self.pick(2)} : {TYPES[2]}, {TYPES[2]})"
        self.define(2, f"linalg.matmul {ins} outs({self.pick(2)} : {TYPES[2]}) -> {TYPES[2]}")

    def row(self) -> None:
        place = self.random.choice(["[%less, 0] [1, %n]", "[0, %less] [%n, 1]"])
        types = f"{TYPES[2]} to {TYPES[1]}"
        self.define(1, f"tensor.extract_slice {self.pick(2)}{place} [1, 1] : {types}")

    def shift(self) -> None:
        """Moves a slice, and fills the gap with padding or with another tensor."""
        kind = TYPES[2]
        sizes = "[%n, %less] [1, 1]"
        part = self.emit(f"tensor.extract_slice {self.pick(2)}[0, 1] {sizes} : {kind} to {kind}")
        if self.random.random() < 0.5:
            part = self.emit(f"arith.muli {part}, {part} : {kind}")
        low = self.random.randrange(2)
        pad = (
            f"tensor.pad {part} low[0, {low}] high[0, {1 - low}] "
            f"{{ ^bb0(%i: index, %j: index): tensor.yield %seven : i32 }} : {kind} to {kind}"
        )
        insert = (
            f"tensor.insert_slice {part} into {self.pick(2)}[0, 0] {sizes} : {kind} into {kind}"
        )
        self.define(2, self.random.choice([pad, insert]))

    def build(self, name: str) -> str:
        steps = [self.generic] * 5 + [self.fill, self.arithmetic, self.matmul, self.row, self.shift]
        for _ in range(self.random.randrange(2, 10)):
            self.random.choice(steps)()
        ranks = [2] + [self.random.randrange(3) for _ in range(self.random.randrange(3))]
        types = ", ".join(TYPES[rank] for rank in ranks)
        arguments = f"%a: {TYPES[2]}, %b: {TYPES[2]}, %v: {TYPES[1]}, %s: {TYPES[0]}"
        return "\n".join(
            [
                f"func.func @{name}({arguments}) -> ({types}) {{",
                PROLOGUE,
                *self.lines,
                f"  return {', '.join(map(self.pick, ranks))} : {types}",
                "}",
            ]
        )


def main() -> None:
    """Takes the first seed and a count. The first line lists the functions' names."""
    first, count = map(int, sys.argv[1:])
    names = {seed: f"seed_{seed}" for seed in range(first, first + count)}
    print("//", ",".join(names.values()))
    for seed, name in names.items():
        print(Graph(seed).build(name))


if __name__ == "__main__":
    main()
