// The passes from linalg and tiles to the threads of an NVIDIA GPU.

#ifndef MASK_CONVERSION_GPUPASSES_TD
#define MASK_CONVERSION_GPUPASSES_TD

include "Mask/Transforms/PassBase.td"

def ConvertLinalgToGPUPass : Mask_Pass<"convert-linalg-to-gpu", "::mlir::ModuleOp"> {
  let summary = "Turn linalg ops on memrefs into grids of block-wide tiles";
  let description = [{
    Each [fusion group](schedules.md#groups) becomes a `gpu.launch` whose blocks
    share the tiles of its parallel loops. Where the best tile depends on sizes
    that are not known, there are two, and the host picks one. A long reduction
    with few tiles is split over more blocks, and a second kernel combines their
    results. An op inside a kernel becomes loops over tiles in place. One with no
    parallel form moves into a kernel of one thread, with a remark.
  }];
  let options = [
    Option<"chip", "chip", "std::string", "\"sm_80\"", "sm_80 or sm_90a">
  ];
  let dependentDialects = ["::mlir::affine::AffineDialect",
                           "::mlir::arith::ArithDialect",
                           "::mlir::gpu::GPUDialect",
                           "::mlir::mask::MaskDialect",
                           "::mlir::memref::MemRefDialect",
                           "::mlir::scf::SCFDialect"];
}

def ConvertMaskToGPUPass : Mask_Pass<"convert-mask-to-gpu", "::mlir::ModuleOp"> {
  let summary = "Deal the elements of tiles to the threads of a block";
  let description = [{
    Rewrites each `gpu.launch` that has tile ops and one thread a block. It
    chooses the block's size, puts each `memref.alloca` in shared memory, and
    inserts the barriers that keep the meaning of the single thread. Run
    `mask-lower-buffers` first.
  }];
  let options = [
    Option<"chip", "chip", "std::string", "\"sm_80\"", "sm_80 or sm_90a">,
    Option<"strategy", "strategy", "std::string", "\"auto\"",
           "auto, mask, peel, overlap, pad or pad-mask">,
    Option<"access", "access", "std::string", "\"auto\"",
           "auto, pointer or block">
  ];
  let dependentDialects = ["::mlir::arith::ArithDialect",
                           "::mlir::gpu::GPUDialect",
                           "::mlir::LLVM::LLVMDialect",
                           "::mlir::memref::MemRefDialect",
                           "::mlir::NVVM::NVVMDialect",
                           "::mlir::scf::SCFDialect",
                           "::mlir::vector::VectorDialect"];
}

def PrepareForNVVMPass : Mask_Pass<"mask-prepare-for-nvvm", "::mlir::ModuleOp"> {
  let summary = "Make kernels and host code fit for upstream's GPU lowering";
  let description = [{
    Runs right before `gpu-kernel-outlining`. Gives the kernels of a function
    one `gpu.module`, and names that PTX allows. Rewrites the ops that upstream
    would refuse, such as `math.clampf` and a `cf.assert` in a loop. Reports a
    kernel with `f80`, `f128` or an unranked memref.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect",
                           "::mlir::scf::SCFDialect"];
}

def QueueOnStreamPass : Mask_Pass<"mask-queue-on-stream", "::mlir::ModuleOp"> {
  let summary = "Queue all of a function's work for the GPU on one stream";
  let description = [{
    Runs after `gpu-kernel-outlining`. The host then waits only before it reads
    what the device has sent, before a call that may touch memory, and at the
    return. A constant is copied to the device once, and stays there. The result
    needs Mask's [runtime](gpu.md#in-your-program).
  }];
  let dependentDialects = ["::mlir::gpu::GPUDialect",
                           "::mlir::LLVM::LLVMDialect",
                           "::mlir::memref::MemRefDialect"];
}

def FinalizeNVVMPass : Mask_Pass<"mask-finalize-nvvm", "::mlir::ModuleOp"> {
  let summary = "Check host code and kernels, and compile the kernels to PTX";
  let description = [{
    Reports an op that was not lowered, and drops Mask's attributes. With
    `format=ptx`, each `gpu.module` becomes a `gpu.binary` that holds PTX. That
    needs libdevice if a kernel calls a math function.
  }];
  let options = [
    Option<"format", "format", "std::string", "\"ptx\"", "llvm or ptx">
  ];
}

#endif // MASK_CONVERSION_GPUPASSES_TD
