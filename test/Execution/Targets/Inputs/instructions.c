// The dot-product instructions that neither every host nor qemu has, after the
// pseudocode in Intel's manual.

#include <math.h>
#include <stdint.h>
#include <string.h>

typedef uint32_t Sums __attribute__((vector_size(32)));
typedef float Floats __attribute__((vector_size(32)));
typedef uint8_t Unsigned __attribute__((vector_size(32)));
typedef int8_t Signed __attribute__((vector_size(32)));
typedef int16_t Halves __attribute__((vector_size(32)));

Sums emulated_vpdpbusd(Sums sums, Unsigned lhs, Signed rhs) {
  for (int k = 0; k < 32; ++k)
    sums[k / 4] += lhs[k] * rhs[k];
  return sums;
}

Sums emulated_vpdpwssd(Sums sums, Halves lhs, Halves rhs) {
  for (int k = 0; k < 16; ++k)
    sums[k / 2] += lhs[k] * rhs[k];
  return sums;
}

static float flush(float x) {
  return fpclassify(x) == FP_SUBNORMAL ? copysignf(0, x) : x;
}

static float widen(uint16_t half) {
  uint32_t bits = (uint32_t)half << 16;
  float x = 0;
  memcpy(&x, &bits, sizeof x);
  return flush(x);
}

Floats emulated_dpbf16ps(Floats sums, Halves lhs, Halves rhs) {
  for (int k = 15; k >= 0; --k)
    sums[k / 2] = flush(fmaf(widen(lhs[k]), widen(rhs[k]), flush(sums[k / 2])));
  return sums;
}
