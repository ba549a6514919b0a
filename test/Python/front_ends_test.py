"""What torch-mlir and StableHLO emit, against NumPy."""

import unittest
from pathlib import Path

import mask_mlir
import numpy as np
from calls_test import heap_bytes, numbers
from numpy.testing import assert_array_equal

INPUTS = Path(__file__).parent / "Inputs"
SIZES = (1, 2, 7, 8, 9, 33, 131)


class FrontEnds(unittest.TestCase):
    def compile_to_vectors(self, name):
        module = mask_mlir.compile(INPUTS / name)
        self.assertNotIn("stays scalar", "".join(module.remarks))
        return module

    def test_assertions_fire_for_valid_lanes_only(self):
        module = self.compile_to_vectors("assertions.mlir")
        table, places = numbers(5, 19), np.arange(4)[::-1].copy()
        for size in SIZES:
            # A wrong index follows the last one in memory.
            ids = np.append(np.arange(size) % 4, 10**12)[:-1]
            assert_array_equal(module.look_up(ids, places, table), table[places[ids]])
            for at in {0, size // 2, size - 1}:
                wrong = ids.copy()
                wrong[at] = 10**12
                with self.assertRaisesRegex(mask_mlir.CallError, "no such id"):
                    module.look_up(wrong, places, table)
                # No iteration runs.
                self.assertEqual(module.look_up(wrong, places, table[:, :0]).shape, (size, 0))
            with self.assertRaisesRegex(mask_mlir.CallError, "no such row"):
                module.look_up(ids, places + 2, table)

            x = np.where(np.arange(size) % 2, 0, 6).astype(np.int32)
            module.divide_even(x)
            assert_array_equal(x, np.where(np.arange(size) % 2, 0, 2))
            x[(size - 1) // 2 * 2] = 0
            with self.assertRaisesRegex(mask_mlir.CallError, "divides by zero"):
                module.divide_even(x)
        module.short_rows(numbers(3, 9))
        with self.assertRaisesRegex(mask_mlir.CallError, "too long"):
            module.short_rows(numbers(3, 10))

    def test_argmax(self):
        module = self.compile_to_vectors("argmax.mlir")
        for size in (0, *SIZES):
            x = numbers(6, size)
            x[1], x[2], x[3, ::2], x[3, 1::2] = -np.inf, -3, -0.0, 0.0
            x[4, size // 2 :: 3] = x[5, :1] = np.nan
            best, at = module.argmax(x)
            assert_array_equal(best, x.max(1, initial=-np.inf))
            # No comparison holds after a NaN.
            seen = np.where(np.isnan(x).cumsum(1) > 0, -np.inf, x)
            assert_array_equal(at, seen.argmax(1) if size else 0)
        for row in numbers(20, 131, dtype=np.int32):
            self.assertEqual(module.argmin(row), row.argmin())

    def test_unsigned(self):
        module = self.compile_to_vectors("unsigned.mlir")
        x = np.array([0, 9, 2**31, 2**32 - 1, 0x3F800000], np.uint32)
        shifted, floats = module.main(x)
        self.assertEqual(shifted.dtype, np.uint32)
        assert_array_equal(shifted, x >> 3)
        assert_array_equal(floats, x.view(np.float32))

    def test_gather_and_scatter(self):
        module = self.compile_to_vectors("indexing.mlir")
        x, none = numbers(4, 3, 4), np.zeros((0, 2), np.int32)
        self.assertEqual(module.gather(x, none)[1].shape, (0, 3))
        assert_array_equal(module.scatter(numbers(0, 3), x, none), x)
        assert_array_equal(module.scatter_elements(numbers(0), x[:, 0], none), x[:, 0])
        for size in SIZES:
            x = numbers(size, 3, size)
            order = np.random.default_rng(size).permutation(size)[: size // 2 + 1]
            pairs = np.stack([order, order[::-1]], 1).astype(np.int32)
            picked = x[order, :, order[::-1]]
            kept, dropped = module.gather(x, pairs)
            assert_array_equal(dropped, picked)
            assert_array_equal(kept, picked[:, None, :, None])
            expected = x.copy()
            expected[order, :, order[::-1]] += 9
            assert_array_equal(module.scatter(picked + 9, x, pairs), expected)
            assert_array_equal(
                module.scatter_elements(picked[:, 0] + 9, x[:, 0], pairs), expected[:, 0]
            )

    def test_a_tensor_shows_what_its_memref_holds_at_each_use(self):
        module = mask_mlir.compile(INPUTS / "to-tensor.mlir")
        x = numbers(10_000)
        before = heap_bytes()
        for _ in range(100):
            first, second = module.scan(x)
        self.assertLess(heap_bytes() - before, 10 * x.nbytes)
        assert_array_equal(first, -x)
        assert_array_equal(second, x.cumsum())
