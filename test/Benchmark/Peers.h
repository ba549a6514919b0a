// The contestants. Each has its own version of some of these kernels, on dense
// row-major arrays that do not overlap:
//
//   add            c[j] = a[j] + b[j]
//   dot            c[0] = sum of a[j] * b[j]
//   scale_columns  c[i, j] = a[i, j] * b[j]
//   row_sums       c[i] = sum of a[i, j]
//   softmax        c[i, j] = exp(a[i, j]) / sum of exp(a[i, :])
//   normalize      c[i, j] = a[i, j] / sqrt(kEpsilon + sum of a[i, :]^2)
//   transpose      c[j, i] = a[i, j]
//   matvec         c[i] = sum of a[i, j] * b[j]
//   matmul         c[i, j] = sum of a[i, p] * b[p, j]
//
// where i < m, j < n and p < k.

#ifndef MASK_BENCHMARK_PEERS_H
#define MASK_BENCHMARK_PEERS_H

#include <cstdint>
#include <map>
#include <string>

constexpr float kEpsilon = 1e-6F;

struct Sizes {
  int64_t m, n, k;
};

using Kernel = void (*)(const Sizes &sizes, const float *a, const float *b,
                        float *c);
using Kernels = std::map<std::string, Kernel>;

Kernels getMaskKernels();
Kernels getPlainKernels();
Kernels getHighwayKernels();
Kernels getBlasKernels();

#endif // MASK_BENCHMARK_PEERS_H
