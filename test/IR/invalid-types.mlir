// RUN: mask-opt %s --split-input-file --verify-diagnostics

// expected-error @below {{expects a static capacity, but got '?'}}
func.func private @f(!mask.tile<4x?xf32>)

// -----

// expected-error @below {{expects a positive capacity, but got 0}}
func.func private @f(!mask.tile<0xf32>)

// -----

// expected-error @below {{expects a positive capacity, but got a negative}}
func.func private @f(!mask.buffer<-4xf32>)

// -----

// expected-error @below {{expected non-function type}}
func.func private @f(!mask.tile<4x-4xf32>)

// -----

// expected-error @below {{expects a capacity of at most 67108864 elements, but got [4294967296, 4294967296]}}
func.func private @f(!mask.tile<4294967296x4294967296xf32>)

// -----

// expected-error @below {{expects a capacity of at most 67108864 elements, but got [8192, 8193]}}
func.func private @f(!mask.buffer<8192x8193xi8>)

// -----

// expected-error @below {{invalid dimension}}
func.func private @f(!mask.tile<18446744073709551616xf32>)

// -----

// expected-error @below {{expects a rank of at most 16, but got 17}}
func.func private @f(!mask.tile<1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1xf32>)

// -----

// expected-error @below {{expects signless integer, index or float elements, but got '!mask.tile<4xf32>'}}
func.func private @f(!mask.tile<4x!mask.tile<4xf32>>)

// -----

// expected-error @below {{expects signless integer, index or float elements, but got 'vector<4xf32>'}}
func.func private @f(!mask.buffer<4xvector<4xf32>>)

// -----

// expected-error @below {{expects signless integer, index or float elements, but got 'ui8'}}
func.func private @f(!mask.tile<4xui8>)

// -----

// expected-error @below {{expects signless integer, index or float elements, but got 'i0'}}
func.func private @f(!mask.tile<4xi0>)

// -----

// expected-error @below {{unsupported memory space}}
func.func private @f(!mask.buffer<4xf32, [1]>)
