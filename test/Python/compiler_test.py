"""Sources, options, pipelines and saved modules."""

import pickle
import subprocess
import tempfile
import unittest
from pathlib import Path

import mask_mlir
import numpy as np
from numpy.testing import assert_array_equal

SCALE = """
func.func @scale(%x: tensor<?x2xf32>) -> tensor<?x2xf32> {
  %w = arith.constant dense_resource<weights> : tensor<2x2xf32>
  %r = linalg.matmul ins(%x, %w : tensor<?x2xf32>, tensor<2x2xf32>)
      outs(%x : tensor<?x2xf32>) -> tensor<?x2xf32>
  return %r : tensor<?x2xf32>
}
{-# dialect_resources: {builtin: {weights: "0x400000000000803F000000000000000000000040"}} #-}
"""


def run_mask_opt(*flags):
    return subprocess.check_output(["mask-opt", *flags], input=SCALE.encode())


class Bindings:
    """A module of another MLIR."""

    @property
    def operation(self):
        return self

    def get_asm(self, *, enable_debug_info=False):
        return run_mask_opt(*["--mlir-print-debuginfo"] * enable_debug_info).decode()


class Compiler(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def check(self, module):
        x = np.arange(74, dtype=np.float32).reshape(37, 2)
        assert_array_equal(module.scale(x), x * [2, 3])

    def test_sources(self):
        file = self.folder / "a b;é.mlirbc"
        file.write_bytes(run_mask_opt("--emit-bytecode"))
        generic = run_mask_opt("--mlir-print-op-generic").decode().replace("\n", "\r\n")
        for source in (SCALE, generic, file, str(file), file.read_bytes(), Bindings()):
            self.check(mask_mlir.compile(source))
        with self.assertRaises(FileNotFoundError):
            mask_mlir.compile("missing.mlir")
        with self.assertRaisesRegex(TypeError, "but is a list"):
            mask_mlir.compile([])

    def test_options(self):
        module = mask_mlir.compile(SCALE, strategy="peel", tile_sizes=[3, 2, 0], reassociate=False)
        self.check(module)
        self.assertRegex("\n".join(module.remarks), "<source>:4:8: remark: .*peel")

    def test_errors(self):
        for source, options, message in [
            (SCALE.replace("%x, %w", "%x, %y"), {}, "<source>:4:30: error: .*undeclared"),
            (run_mask_opt("--emit-bytecode")[:-20], {}, "error"),
            ("", {}, "no public"),
            ("func.func @f(%x: i4) { return }", {}, "<source>:1:1: .*but got 'i4'"),
            (SCALE, {"strategy": "guess"}, "guess"),
            (SCALE, {"speed": 11}, "speed"),
            (SCALE, {"cpu": "native threads=2"}, "the option cpu cannot be"),
            (SCALE, {"triple": "riscv32-linux-gnu"}, "this machine cannot execute"),
            (
                "func.func private @absent()\nfunc.func @f() { call @absent() : () -> ()\nreturn }",
                {},
                "uses 'absent', which this process does not define",
            ),
        ]:
            with self.subTest(message), self.assertRaisesRegex(mask_mlir.CompileError, message):
                mask_mlir.compile(source, **options)

    def test_names(self):
        names = ["save", "a b", "expf", "main"]
        body = "{\n%y = math.tan %x : f32\nreturn %y : f32 }"
        module = mask_mlir.compile(
            "\n".join(f'func.func @"{name}"(%x: f32) -> f32 {body}' for name in [*names, "tanf"])
        )
        self.assertEqual(list(module), [*names, "tanf"])
        for name in module:
            self.assertAlmostEqual(module[name](0.5), np.tan(0.5), places=6)
        self.assertEqual(repr(module.main), "<function @main: (f32) -> f32>")
        with self.assertRaisesRegex(AttributeError, "no public function 'other'"):
            module.other()

    def test_lower(self):
        lowered = mask_mlir.lower(SCALE, "mask-lower-to-vector{strategy=mask},cse")
        flags = ("--mask-lower-to-vector=strategy=mask", "--cse")
        self.assertEqual(lowered.strip(), run_mask_opt(*flags).decode().strip())
        self.assertEqual(lowered, mask_mlir.lower(SCALE, " ".join(flags)))
        self.assertTrue(lowered.remarks)
        self.check(mask_mlir.compile(lowered))
        for pipeline in (
            "builtin.module(linalg-generalize-named-ops)",
            "func.func(affine-loop-tile,linalg-generalize-named-ops)",
        ):
            self.assertIn("linalg.generic", mask_mlir.lower(SCALE, pipeline))
        with self.assertRaisesRegex(mask_mlir.CompileError, "no-such-pass"):
            mask_mlir.lower(SCALE, "no-such-pass")

    def test_save(self):
        module, file = mask_mlir.compile(SCALE), self.folder / "scale.mask"
        module.save(file)
        self.assertEqual(list(self.folder.iterdir()), [file])
        self.check(mask_mlir.load(file))
        self.check(pickle.loads(pickle.dumps(module)))
        saved = file.read_bytes()
        for damaged, message in [
            (saved[:-1], "cut short or damaged"),
            (saved.replace(b"\n", b"\r\n"), "cut short or damaged"),
            (saved.replace(b"1\n", b"0\n", 1), "another version"),
            (SCALE.encode(), "not a saved executable"),
        ]:
            with self.assertRaisesRegex(ValueError, message):
                mask_mlir.load(damaged)
