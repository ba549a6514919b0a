// Atomic updates of single elements that need no lock.

#ifndef MASK_LIB_SUPPORT_ATOMICS_H
#define MASK_LIB_SUPPORT_ATOMICS_H

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace mlir::mask {

/// On a `memref.atomic_rmw`: it needs its lock only if the parallel loops
/// around it are shared among threads.
constexpr StringLiteral kAmongTripsAttr = "mask.among_trips";

/// What an atomic op of this `kind` leaves in memory.
inline Value combine(ImplicitLocOpBuilder &b, arith::AtomicRMWKind kind,
                     Value old, Value value) {
  return kind == arith::AtomicRMWKind::assign
             ? value
             : arith::getReductionOp(kind, b, b.getLoc(), old, value);
}

/// Updates one element by a load and a store, and returns what it held.
inline Value updateAlone(ImplicitLocOpBuilder &b, arith::AtomicRMWKind kind,
                         Value value, Value memref, ValueRange indices) {
  Value old = memref::LoadOp::create(b, memref, indices);
  memref::StoreOp::create(b, combine(b, kind, old, value), memref, indices);
  return old;
}

} // namespace mlir::mask

#endif // MASK_LIB_SUPPORT_ATOMICS_H
