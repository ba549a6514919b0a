// The kernels that OpenBLAS has.

#include "Peers.h"

#include <cblas.h>

Kernels getBlasKernels() {
  return {{"dot", [](auto &s, auto a, auto b,
                     auto c) { *c = cblas_sdot(s.n, a, 1, b, 1); }},
          {"transpose",
           [](auto &s, auto a, auto, auto c) {
             cblas_somatcopy(CblasRowMajor, CblasTrans, s.m, s.n, 1, a, s.n, c,
                             s.m);
           }},
          {"matvec",
           [](auto &s, auto a, auto b, auto c) {
             cblas_sgemv(CblasRowMajor, CblasNoTrans, s.m, s.n, 1, a, s.n, b, 1,
                         0, c, 1);
           }},
          {"matmul", [](auto &s, auto a, auto b, auto c) {
             cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, s.m, s.n,
                         s.k, 1, a, s.k, b, s.n, 0, c, s.n);
           }}};
}
