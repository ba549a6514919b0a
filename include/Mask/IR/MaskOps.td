// The ops of the mask dialect, by family.

include "Mask/IR/AccessOps.td"
include "Mask/IR/AtomicOps.td"
include "Mask/IR/BufferOps.td"
include "Mask/IR/ComputeOps.td"
include "Mask/IR/DebugOps.td"
include "Mask/IR/InnerTiled.td"
include "Mask/IR/MoveOps.td"
include "Mask/IR/ShapeOps.td"
