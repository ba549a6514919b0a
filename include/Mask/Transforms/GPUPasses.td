// The passes that divide a module between the host and a GPU.

#ifndef MASK_TRANSFORMS_GPUPASSES_TD
#define MASK_TRANSFORMS_GPUPASSES_TD

include "Mask/Transforms/PassBase.td"

def PlaceOnDevicePass : Mask_Pass<"mask-place-on-device", "::mlir::ModuleOp"> {
  let summary = "Put temporaries and globals in device memory";
  let description = [{
    Turns `memref.alloc`, `memref.dealloc` and `memref.alloca` into `gpu.alloc`
    and `gpu.dealloc`; only a static `memref.alloca` in a parallel loop stays.
    A function works on a device copy of each `memref.global` that it names, and
    copies one that is not constant back before it returns. Memory spaces are
    dropped, unless the module has kernels of its own.
  }];
  let dependentDialects = ["::mlir::gpu::GPUDialect",
                           "::mlir::memref::MemRefDialect"];
}

def FormKernelsPass : Mask_Pass<"mask-form-kernels", "::mlir::ModuleOp"> {
  let summary = "Move whatever touches tiles or memory into a gpu.launch";
  let description = [{
    An outermost `scf.forall` or `scf.parallel` becomes a grid. It computes the
    tiles from outside anew, or takes them from device memory. Other ops that
    touch tiles or memory become a kernel of one block, with a remark, and the
    scalars that the host needs from it are copied back. A kernel with tile ops
    has one thread a block until `convert-mask-to-gpu` deals them out. Linalg
    ops that need not be inside a kernel stay for `convert-linalg-to-gpu`.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect",
                           "::mlir::gpu::GPUDialect",
                           "::mlir::memref::MemRefDialect",
                           "::mlir::scf::SCFDialect"];
}

def ShareDeviceMemoryPass : Mask_Pass<"mask-share-device-memory", "::mlir::ModuleOp"> {
  let summary = "Lay the temporaries of a GPU out in one workspace";
  let description = [{
    Runs once the kernels are formed. Erases a `gpu.alloc` that fusion has left
    unused, and moves one that only one of two versions uses into that. The
    others of a block become views of one allocation, in which those whose lives
    do not overlap share a place.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect",
                           "::mlir::memref::MemRefDialect"];
}

#endif // MASK_TRANSFORMS_GPUPASSES_TD
