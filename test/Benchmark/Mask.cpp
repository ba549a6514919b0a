// Calls the functions of kernels.mlir through MLIR's C interface.

#include "Peers.h"

#include <array>

namespace {
struct Scalar {
  const float *allocated, *data;
  int64_t offset = 0;
};

struct Vector {
  Vector(const float *data, int64_t size) : base{data, data}, size(size) {}
  Scalar base;
  int64_t size, stride = 1;
};

struct Matrix {
  Matrix(const float *data, int64_t rows, int64_t columns)
      : base{data, data}, sizes{rows, columns}, strides{columns, 1} {}
  Scalar base;
  std::array<int64_t, 2> sizes, strides;
};
} // namespace

// A reference is passed as the pointer that the C interface expects.
#define DECLARE(name, ...)                                                     \
  extern "C" void name##_mlir(__VA_ARGS__) asm("_mlir_ciface_" #name)
DECLARE(add, Vector &&, Vector &&, Vector &&);
DECLARE(dot, Vector &&, Vector &&, Scalar &&);
DECLARE(scale_columns, Matrix &&, Vector &&, Matrix &&);
DECLARE(row_sums, Matrix &&, Vector &&);
DECLARE(softmax, Matrix &&result, Matrix &&, Matrix &&);
DECLARE(normalize, Matrix &&result, Matrix &&, Matrix &&);
DECLARE(transpose, Matrix &&, Matrix &&);
DECLARE(matvec, Matrix &&, Vector &&, Vector &&);
DECLARE(matmul, Matrix &&, Matrix &&, Matrix &&);

Kernels getMaskKernels() {
  return {{"add", [](auto &s, auto a, auto b,
                     auto c) { add_mlir({a, s.n}, {b, s.n}, {c, s.n}); }},
          {"dot", [](auto &s, auto a, auto b,
                     auto c) { dot_mlir({a, s.n}, {b, s.n}, {c, c}); }},
          {"scale_columns",
           [](auto &s, auto a, auto b, auto c) {
             scale_columns_mlir({a, s.m, s.n}, {b, s.n}, {c, s.m, s.n});
           }},
          {"row_sums", [](auto &s, auto a, auto,
                          auto c) { row_sums_mlir({a, s.m, s.n}, {c, s.m}); }},
          {"softmax",
           [](auto &s, auto a, auto, auto c) {
             softmax_mlir({nullptr, 0, 0}, {a, s.m, s.n}, {c, s.m, s.n});
           }},
          {"normalize",
           [](auto &s, auto a, auto, auto c) {
             normalize_mlir({nullptr, 0, 0}, {a, s.m, s.n}, {c, s.m, s.n});
           }},
          {"transpose",
           [](auto &s, auto a, auto, auto c) {
             transpose_mlir({a, s.m, s.n}, {c, s.n, s.m});
           }},
          {"matvec",
           [](auto &s, auto a, auto b, auto c) {
             matvec_mlir({a, s.m, s.n}, {b, s.n}, {c, s.m});
           }},
          {"matmul", [](auto &s, auto a, auto b, auto c) {
             matmul_mlir({a, s.m, s.k}, {b, s.k, s.n}, {c, s.m, s.n});
           }}};
}
