"""What a call takes, returns and refuses. The expected values are NumPy's."""

import ctypes
import gc
import threading
import unittest
from pathlib import Path

import mask_mlir
import ml_dtypes
import numpy as np
from numpy.testing import assert_array_equal

SOURCE = Path(__file__).parent / "Inputs" / "calls.mlir"
module = mask_mlir.compile(SOURCE)


def numbers(*shape, dtype=np.float32):
    return np.random.default_rng(shape).integers(-4, 5, shape).astype(dtype)


def line_of(text):
    lines = SOURCE.read_text().splitlines()
    return f"calls.mlir:{next(k for k, line in enumerate(lines, 1) if text in line)}:"


def heap_bytes():
    class Info(ctypes.Structure):
        _fields_ = [("words", ctypes.c_size_t * 10)]

    mallinfo = ctypes.CDLL(None).mallinfo2
    mallinfo.restype = Info
    gc.collect()
    words = mallinfo().words
    # In mapped blocks, and in all others.
    return words[4] + words[7]


class Foreign:
    """An array of another library."""

    def __init__(self, array):
        self.array = array

    def __dlpack__(self, **options):
        return self.array.__dlpack__(**options)


def layouts(array):
    """The same elements, at other places."""
    yield array.copy()
    yield array.T.copy().T
    yield array[::-1, ::-1].copy()[::-1, ::-1]
    wide = np.zeros((2 * array.shape[0] + 1, 3 * array.shape[1] + 2), array.dtype)[1::2, 2::3]
    unaligned = np.zeros(array.nbytes + 1, np.uint8)[1:].view(array.dtype).reshape(array.shape)
    for view in (wide, unaligned):
        view[...] = array
        yield view


class Arrays(unittest.TestCase):
    def test_every_layout_of_every_argument(self):
        for m, k, n in [(0, 3, 2), (1, 1, 1), (3, 0, 2), (37, 41, 70)]:
            a, b, c = numbers(m, k), numbers(k, n), numbers(m, n)
            for x, y, z in zip(layouts(a), reversed([*layouts(b)]), layouts(c), strict=True):
                module.matmul(x, y, z)
                assert_array_equal(z, c + a @ b)

    def test_a_view_that_fits_is_not_copied(self):
        for view in [*layouts(numbers(5, 7))][:4]:
            result = module.same(view)
            self.assertEqual((result.ctypes.data, result.strides), (view.ctypes.data, view.strides))
            self.assertTrue(np.shares_memory(module.same(Foreign(view)), view))

    def test_static_strides_and_offset(self):
        x = numbers(3, 2)
        self.assertEqual(module.corner(x), x[2, 1])

    def test_a_tensor_is_never_changed(self):
        x = numbers(1000)
        before = x.copy()
        doubled, same = module.double(x)
        assert_array_equal(doubled, 2 * before)
        same += 1
        assert_array_equal(x, before)
        x.flags.writeable = False
        assert_array_equal(module.double(Foreign(x))[0], 2 * before)

    def test_a_tensor_may_overlap_a_memref(self):
        x = numbers(100)
        expected = x[:-1].copy()
        module.store(x[:-1], x[1:])
        assert_array_equal(x[1:], expected)

    def test_views_of_one_array(self):
        x = numbers(50, 2)
        expected = x[:, 0] + x[:, 1]
        module.add_to(x[:, 0], x[:, 1])
        assert_array_equal(x[:, 1], expected)
        module.add_to(x[:, 1], x[:, 1])
        assert_array_equal(x[:, 1], 2 * expected)
        with self.assertRaisesRegex(ValueError, "argument 0 .* shares memory with argument 1"):
            module.add_to(x[:-1, 0], x[1:, 0])

    def test_scalars(self):
        given = (True, 200, -(2**63), 1.5, 0.1, 3.25, 1 - 2j)
        self.assertEqual(module.scalars(*given), (True, -56, *given[2:]))
        self.assertEqual(module.scalars(np.False_, np.int8(-3), 0, 1, 2, 3, 4)[:2], (False, -3))
        with self.assertRaisesRegex(ValueError, "argument 1 .* from -128 to 255, but is 256"):
            module.scalars(True, 256, *given[2:])
        for index, wrong in [(1, 1.5), (3, "1"), (4, 1j), (6, None)]:
            with self.assertRaisesRegex(TypeError, f"argument {index} of @scalars"):
                module.scalars(*given[:index], wrong, *given[index + 1 :])

    def test_elements(self):
        halves = numbers(19, dtype=ml_dtypes.bfloat16)
        chosen = numbers(19) > 0
        for integers in (np.int8, np.uint8):
            result = module.choose(chosen, halves, np.arange(19, dtype=integers))
            self.assertEqual(result.dtype, halves.dtype)
            assert_array_equal(result, np.where(chosen, halves, np.arange(19)))

    def test_a_result_outlives_its_module(self):
        own = mask_mlir.compile("""
          func.func @f() -> tensor<2xi32> {
            %c = arith.constant dense<[3, 4]> : tensor<2xi32>
            return %c : tensor<2xi32>
          }""")
        first = own.f()
        first += 1
        second = own.f()
        del own
        gc.collect()
        assert_array_equal([first, second], [[4, 5], [3, 4]])

    def test_the_gil_is_free(self):
        # The call ends only after this thread has seen it start.
        flags = np.zeros(2, np.int32)
        thread = threading.Thread(target=module.shake_hands, args=[flags])
        thread.start()
        while not flags[0]:
            pass
        flags[1] = 1
        thread.join()


class Errors(unittest.TestCase):
    def test_arguments(self):
        x = numbers(4)
        frozen = np.broadcast_to(x, 4)
        for error, message, arguments in [
            (TypeError, "@add_to takes 2 arguments, but got 1", [x]),
            (TypeError, "argument 1 .* float32, but has float64", [x, np.zeros(4)]),
            (TypeError, "argument 1 .* float32, but has >f4", [x, x.astype(">f4")]),
            (TypeError, "argument 1 .* elements of float32", [x, Foreign(np.zeros(4))]),
            (TypeError, "argument 0 .* an array of float32, but is a list", [[1.0], x]),
            (ValueError, "argument 1 .* rank 1, but has rank 2", [x, numbers(2, 2)]),
            (ValueError, "argument 1 .* read-only", [x, frozen]),
            (ValueError, "argument 1 .* read-only", [x, Foreign(frozen)]),
            (mask_mlir.CallError, line_of("linalg.add ins(%x, %y") + ".* 5 and 4", [x, numbers(5)]),
        ]:
            with self.subTest(message), self.assertRaisesRegex(error, message):
                module.add_to(*arguments)
        with self.assertRaisesRegex(ValueError, "argument 0 .* size 3 in dimension 0, but has 4"):
            module.corner(numbers(4, 2))

    def test_memory(self):
        with self.assertRaises(MemoryError):
            module.zeros(2**58)

    def check_no_leak(self, call):
        call()
        before = heap_bytes()
        for _ in range(100):
            call()
        self.assertLess(heap_bytes() - before, 10_000)

    def test_nothing_leaks(self):
        x = numbers(300_000)[::2]
        self.check_no_leak(lambda: module.double(x))

        def fail():
            with self.assertRaisesRegex(mask_mlir.CallError, line_of("100% sure") + r"\d+: 100%"):
                module.late_failure(x, False)
            self.assertEqual(module.late_failure(x, True), (x + x[::-1])[0] + (x * x)[1])

        self.check_no_leak(fail)

    def test_a_failure_on_another_thread(self):
        threaded = mask_mlir.compile(SOURCE.with_name("threads.mlir"), threads=2)
        x = np.ones((4000, 200), np.float32)

        def fail():
            for row in (0, -1):
                x[row, 7] = -1
                with self.assertRaisesRegex(mask_mlir.CallError, "threads.mlir:.* negative"):
                    threaded.check_rows(x)
                x[row, 7] = 1
            threaded.check_rows(x)

        self.check_no_leak(fail)
