// Plain loops, left to clang's vectorizer.

#include "Peers.h"

#include <algorithm>
#include <cmath>

// Mask may reorder a sum, so clang may too.
#pragma clang fp reassociate(on)

using In = const float *__restrict;
using Out = float *__restrict;

static float sumOfProducts(int64_t n, In a, In b) {
  float sum = 0;
  for (int64_t j = 0; j < n; ++j)
    sum += a[j] * b[j];
  return sum;
}

static void add(const Sizes &s, In a, In b, Out c) {
  for (int64_t j = 0; j < s.n; ++j)
    c[j] = a[j] + b[j];
}

static void dot(const Sizes &s, In a, In b, Out c) {
  *c = sumOfProducts(s.n, a, b);
}

static void scaleColumns(const Sizes &s, In a, In b, Out c) {
  for (int64_t i = 0; i < s.m; ++i)
    for (int64_t j = 0; j < s.n; ++j)
      c[i * s.n + j] = a[i * s.n + j] * b[j];
}

static void rowSums(const Sizes &s, In a, In, Out c) {
  for (int64_t i = 0; i < s.m; ++i) {
    float sum = 0;
    for (int64_t j = 0; j < s.n; ++j)
      sum += a[i * s.n + j];
    c[i] = sum;
  }
}

static void softmax(const Sizes &s, In a, In, Out c) {
  for (int64_t i = 0; i < s.m; ++i, a += s.n, c += s.n) {
    float largest = -INFINITY;
    for (int64_t j = 0; j < s.n; ++j)
      largest = std::fmax(largest, a[j]);
    float sum = 0;
    for (int64_t j = 0; j < s.n; ++j) {
      c[j] = std::exp(a[j] - largest);
      sum += c[j];
    }
    float scale = 1 / sum;
    for (int64_t j = 0; j < s.n; ++j)
      c[j] *= scale;
  }
}

static void normalize(const Sizes &s, In a, In, Out c) {
  for (int64_t i = 0; i < s.m; ++i, a += s.n, c += s.n) {
    float scale = 1 / std::sqrt(kEpsilon + sumOfProducts(s.n, a, a));
    for (int64_t j = 0; j < s.n; ++j)
      c[j] = a[j] * scale;
  }
}

static void transpose(const Sizes &s, In a, In, Out c) {
  for (int64_t j = 0; j < s.n; ++j)
    for (int64_t i = 0; i < s.m; ++i)
      c[j * s.m + i] = a[i * s.n + j];
}

static void matvec(const Sizes &s, In a, In b, Out c) {
  for (int64_t i = 0; i < s.m; ++i)
    c[i] = sumOfProducts(s.n, a + i * s.n, b);
}

static void matmul(const Sizes &s, In a, In b, Out c) {
  std::fill_n(c, s.m * s.n, 0);
  for (int64_t i = 0; i < s.m; ++i)
    for (int64_t p = 0; p < s.k; ++p)
      for (int64_t j = 0; j < s.n; ++j)
        c[i * s.n + j] += a[i * s.k + p] * b[p * s.n + j];
}

Kernels getPlainKernels() {
  return {{"add", add},
          {"dot", dot},
          {"scale_columns", scaleColumns},
          {"row_sums", rowSums},
          {"softmax", softmax},
          {"normalize", normalize},
          {"transpose", transpose},
          {"matvec", matvec},
          {"matmul", matmul}};
}
