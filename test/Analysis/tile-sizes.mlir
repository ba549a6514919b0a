// RUN: mask-opt %s --mask-print-tile-sizes --verify-diagnostics -o /dev/null

!m = tensor<?x?xf32>
!packed = tensor<?x?x8x2xf32>

// expected-remark @below {{tile sizes: [4, ?] [?, 16] [4, 16]}}
func.func @forward_and_backward(%a: !m, %b: !m, %c: !m) -> !m {
  // expected-remark @below {{tile sizes: [4, 16]}}
  %d = linalg.matmul ins(%a, %b : !m, !m) outs(%c : !m) -> !m
  // expected-remark @below {{tile sizes: [4, 16]}}
  %h = mask.tile_hint %d sizes [4, 16] : !m
  // expected-remark @below {{tile sizes: [4, 16]}}
  %e = math.exp %h : !m
  return %e : !m
}

// Only the dimension that disagrees is unknown, and only up to the hints.
// expected-remark @below {{tile sizes: [4, 8] [4, 16]}}
func.func @disagreement(%a: !m, %b: !m) -> !m {
  // expected-remark @below {{tile sizes: [4, !]}}
  %x = mask.tile_hint %a sizes [4, 8] : !m
  // expected-remark @below {{tile sizes: [4, !]}}
  %y = mask.tile_hint %b sizes [0, 16] : !m
  // expected-remark @below {{tile sizes: [4, !]}}
  %sum = arith.addf %x, %y : !m
  return %sum : !m
}

// expected-remark @below {{tile sizes: [4, 32] [4, 2, ?, ?]}}
func.func @forward_through_pack(%a: !m, %dest: !packed) -> !packed {
  // expected-remark @below {{tile sizes: [4, 32]}}
  %h = mask.tile_hint %a sizes [4, 32] : !m
  // expected-remark @below {{tile sizes: [4, 2, ?, ?]}}
  %p = linalg.pack %h outer_dims_perm = [1, 0] inner_dims_pos = [1, 0]
      inner_tiles = [8, 2] into %dest : !m -> !packed
  return %p : !packed
}

// expected-remark @below {{tile sizes: [24, 10] [3, 5, ?, ?] [24, 10]}}
func.func @from_packed_form(%a: !m, %dest: !packed, %out: !m) -> !m {
  // expected-remark @below {{tile sizes: [3, 5, ?, ?]}}
  %p = linalg.pack %a inner_dims_pos = [0, 1] inner_tiles = [8, 2] into %dest : !m -> !packed
  // expected-remark @below {{tile sizes: [3, 5, ?, ?]}}
  %h = mask.tile_hint %p sizes [3, 5, 0, 0] : !packed
  // expected-remark @below {{tile sizes: [24, 10]}}
  %u = linalg.unpack %h inner_dims_pos = [0, 1] inner_tiles = [8, 2] into %out : !packed -> !m
  return %u : !m
}

// A size that is no whole number of inner tiles tells the packed side nothing.
// expected-remark @below {{tile sizes: [2, ?, ?, ?] [16, 3]}}
func.func @backward_through_unpack(%p: !packed, %out: !m) -> !m {
  // expected-remark @below {{tile sizes: [16, 3]}}
  %u = linalg.unpack %p inner_dims_pos = [0, 1] inner_tiles = [8, 2] into %out : !packed -> !m
  // expected-remark @below {{tile sizes: [16, 3]}}
  %h = mask.tile_hint %u sizes [16, 3] : !m
  return %h : !m
}

// expected-remark @below {{tile sizes: [?, ?] [?, ?, ?, ?]}}
func.func @inner_tiles_seed_nothing(%a: !m, %dest: !packed) -> !packed {
  // expected-remark @below {{tile sizes: [?, ?, ?, ?]}}
  %p = linalg.pack %a inner_dims_pos = [0, 1] inner_tiles = [8, 2] into %dest : !m -> !packed
  return %p : !packed
}

!acc = tensor<?x?x8x8xf32>
// expected-remark @below {{tile sizes: [2, 4, ?, ?] [?, 4, ?, ?] [2, ?, ?, ?]}}
func.func @through_inner_tiled(%a: !packed, %b: !packed, %c: !acc) -> !acc {
  // expected-remark @below {{tile sizes: [2, 4, ?, ?]}}
  %h = mask.tile_hint %a sizes [2, 4, 0, 0] : !packed
  // expected-remark @below {{tile sizes: [2, ?, ?, ?]}}
  %d = mask.inner_tiled %h, %b into %c kind #mask.float_dot<m = 8, n = 8, k = 2>
      indexing_maps [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (j, k)>,
                     affine_map<(i, j, k) -> (i, j)>] : !packed, !packed into !acc
  return %d : !acc
}

// expected-remark @below {{tile sizes: [2, 8] [?, ?]}}
func.func @through_loop_carries(%a: !m, %b: !m, %n: index) -> (!m, !m) {
  // expected-remark @below {{tile sizes: [2, 8] [?, ?]}}
  %r:2 = scf.for %i = %n to %n step %n iter_args(%x = %a, %y = %b) -> (!m, !m) {
    // expected-remark @below {{tile sizes: [2, 8]}}
    %h = mask.tile_hint %x sizes [2, 8] : !m
    scf.yield %h, %y : !m, !m
  }
  return %r#0, %r#1 : !m, !m
}

// expected-remark @below {{tile sizes: [4, 8] [?, ?]}}
func.func @not_through_empty(%a: !m, %b: !m, %n: index) -> (!m, !m) {
  // expected-remark @below {{tile sizes: [?, ?]}}
  %e = tensor.empty(%n, %n) : !m
  // expected-remark @below {{tile sizes: [4, 8]}}
  %h = mask.tile_hint %a sizes [4, 8] : !m
  // expected-remark @below {{tile sizes: [4, 8]}}
  %x = linalg.exp ins(%h : !m) outs(%e : !m) -> !m
  // expected-remark @below {{tile sizes: [?, ?]}}
  %y = linalg.exp ins(%b : !m) outs(%e : !m) -> !m
  return %x, %y : !m, !m
}
