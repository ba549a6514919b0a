#ifndef MASK_CONVERSION_LLVMPASSES_TD
#define MASK_CONVERSION_LLVMPASSES_TD

include "Mask/Transforms/PassBase.td"

def CheckDescriptorsPass : Mask_Pass<"mask-check-descriptors"> {
  let summary = "Assert that a C caller's descriptors fit their types";
  let description = [{
    In each function with `llvm.emit_c_interface`, compares the static sizes,
    strides and offset of each memref argument with those that it was given. A
    stride matters only along a dimension with several elements, and neither it
    nor the offset matters in an empty array. Runs after the last
    canonicalization.
  }];
  let dependentDialects = [
    "arith::ArithDialect", "cf::ControlFlowDialect", "memref::MemRefDialect",
    "scf::SCFDialect", "LLVM::LLVMDialect", "::mlir::mask::MaskDialect"
  ];
}

def ExpandForLLVMPass : Mask_Pass<"mask-expand-for-llvm"> {
  let summary = "Expand the ops that upstream's LLVM conversions leave alone";
  let description = [{
    Turns a strided `memref.copy` into loops, so that no run-time library is
    needed, and expands subviews, reshapes, `vector.mask`,
    `vector.multi_reduction` and `vector.scan`. Arithmetic on floats that the
    CPU lacks goes through `f32`, with no more roundings than it needs. A `cf.assert` in
    host code writes to standard error. Narrow integers that go to C get the
    extension that its calling convention wants.
  }];
  let dependentDialects = [
    "affine::AffineDialect", "arith::ArithDialect", "LLVM::LLVMDialect",
    "math::MathDialect", "memref::MemRefDialect", "scf::SCFDialect",
    "ub::UBDialect", "vector::VectorDialect"
  ];
}

def PinRowAddressesPass : Mask_Pass<"mask-pin-row-addresses"> {
  let summary = "Keep the start of each row of a tile in a register";
  let description = [{
    On x86-64, where an innermost loop accumulates vectors from several rows,
    computes each row's start before the loop and hides it from LLVM, which
    would compute it again in each iteration.
  }];
  let dependentDialects = ["arith::ArithDialect", "LLVM::LLVMDialect"];
}

def PrepareForLLVMPass : Mask_Pass<"mask-prepare-for-llvm"> {
  let summary = "Fix how masks are made and stored, ahead of the conversion";
  let description = [{
    Gives each 1-D `vector.create_mask` the target's shortest form, for a bound
    of any size. Makes a vector of `i1` or `i4` take a byte an element in a
    memref, as its scalars do. Widens a masked access until SVE can predicate it,
    or AVX-512 has an instruction for it. Tells LLVM not to unroll vector loops
    again. Keeps a large workspace from one call to the next.
  }];
  let dependentDialects = [
    "arith::ArithDialect", "LLVM::LLVMDialect", "vector::VectorDialect"
  ];
}

def FinalizeLLVMPass : Mask_Pass<"mask-finalize-llvm", "ModuleOp"> {
  let summary = "Hand the target to LLVM";
  let description = [{
    Moves `mask.target` into the attributes that LLVM reads from the module and
    from each function, so that any later compiler keeps to that CPU and vector
    width. Moves the code of a function into its `_mlir_ciface_` wrapper, which
    makes that call cheaper. Has large frames probed. Drops Mask's other
    attributes, and reports an op that did not reach the LLVM dialect.
  }];
  let dependentDialects = ["LLVM::LLVMDialect"];
}

#endif // MASK_CONVERSION_LLVMPASSES_TD
