// The steps of convert-mask-to-gpu. Each `lower` emits one thread's share of
// the op at the builder, replaces the op's results, and leaves the op.

#ifndef MASK_LIB_BACKENDS_GPU_BLOCKS_LOWERINGS_H
#define MASK_LIB_BACKENDS_GPU_BLOCKS_LOWERINGS_H

#include "BlockBuilder.h"

namespace mlir::mask::threads {

/// Puts a barrier between two ops of which one may write what the other
/// touches.
void insertBarriers(gpu::LaunchOp launch);

/// By pointers; BlockLoads.h has the other way.
void lower(BlockBuilder &b, LoadOp op);
void lower(BlockBuilder &b, StoreOp op);
void lower(BlockBuilder &b, GatherOp op);
void lower(BlockBuilder &b, ScatterOp op);
void lower(BlockBuilder &b, AtomicScatterOp op);

void lower(BlockBuilder &b, MapOp op);
void lower(BlockBuilder &b, IotaOp op);
void lower(BlockBuilder &b, BroadcastOp op);
void lower(BlockBuilder &b, TransposeOp op);
void lower(BlockBuilder &b, PadOp op);
void lower(BlockBuilder &b, ReshapeOp op);
void lower(BlockBuilder &b, NarrowOp op);
void lower(BlockBuilder &b, ValidDimOp op);
void lower(BlockBuilder &b, ToVectorOp op);
void lower(BlockBuilder &b, FromVectorOp op);

void lower(BlockBuilder &b, ReduceOp op);
void lower(BlockBuilder &b, ScanOp op);
void lower(BlockBuilder &b, ContractOp op);

} // namespace mlir::mask::threads

#endif // MASK_LIB_BACKENDS_GPU_BLOCKS_LOWERINGS_H
