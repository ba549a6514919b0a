#ifndef MASK_TRANSFORMS_TARGETPASSES_TD
#define MASK_TRANSFORMS_TARGETPASSES_TD

include "Mask/Transforms/PassBase.td"

def SetTargetPass : Mask_Pass<"mask-set-target", "ModuleOp"> {
  let summary = "Record the CPU to compile for";
  let description = [{
    Checks the options, fills in their defaults and writes them to the module
    as `mask.target`, which the later passes read. Without any option, a target
    that the module already has stays.

    ```mlir
    module attributes {mask.target = {cpu = "znver3", features = "",
        triple = "x86_64-pc-linux-gnu", vector_bits = 256 : i64}} {}
    ```
  }];
  let options = [
    Option<"triple", "triple", "std::string", "",
           "Target triple (default: the host's)">,
    Option<"cpu", "cpu", "std::string", "",
           "A CPU name or 'native' (default: the triple's baseline)">,
    Option<"features", "features", "std::string", "",
           "CPU features, such as +avx2,-fma">,
    Option<"vectorBits", "vector-bits", "::mlir::mask::VectorBits", "0",
           "The register width to use, or 'scalable' (default: the CPU's)">
  ];
}

def ExpandMathPass : Mask_Pass<"mask-expand-math"> {
  let summary = "Turn math functions into arithmetic that stays in vectors";
  let description = [{
    LLVM would call the C library once for each lane. Scalars get the same
    algorithm as vectors, so that a result does not depend on whether it lies in
    the body of a loop or in its tail. [Math](math.md) gives the error bounds.
  }];
  let dependentDialects = [
    "arith::ArithDialect", "LLVM::LLVMDialect", "math::MathDialect",
    "scf::SCFDialect", "vector::VectorDialect"
  ];
}

def SelectDotsPass : Mask_Pass<"mask-select-dots"> {
  let summary = "Give `mask.dot` on vectors the CPU's own instruction";
  let description = [{
    The instruction also does the addition that takes the result. Two rows that
    share a vector share a matrix instruction, where the CPU has one. An op that
    no instruction fits stays.
  }];
  let dependentDialects = [
    "arith::ArithDialect", "LLVM::LLVMDialect", "vector::VectorDialect"
  ];
}

def SpeculateMaximaPass : Mask_Pass<"mask-speculate-maxima"> {
  let summary = "Reduce by x86's inexact maximum, and check afterwards";
  let description = [{
    A long chain of `arith.maximumf` takes the machine's own instruction, which
    mistakes NaNs and zeros. If an input was a NaN or a result is -0, an exact
    copy of the chain runs too. No result changes.
  }];
  let dependentDialects = [
    "arith::ArithDialect", "LLVM::LLVMDialect", "scf::SCFDialect",
    "vector::VectorDialect"
  ];
}

def TuneArithPass : Mask_Pass<"mask-tune-arith"> {
  let summary = "Replace arithmetic that LLVM expands slowly";
  let description = [{
    On x86, float minima and maxima become the shortest sequences that keep
    NaNs and the sign of zero. Where the CPU cannot divide vectors of integers,
    those of up to 32 bits are divided as floats. No result changes.
  }];
  let dependentDialects = [
    "arith::ArithDialect", "LLVM::LLVMDialect", "math::MathDialect",
    "vector::VectorDialect"
  ];
}

def TuneGathersPass : Mask_Pass<"mask-tune-gathers"> {
  let summary = "Gather by narrow indices, or lane by lane";
  let description = [{
    A `vector.gather` or `vector.scatter` takes its indices from before their
    extension to 64 bits. Where the CPU has no gather, or a slow one, a gather
    becomes one load for each lane, with no branch between them.
  }];
  let dependentDialects = [
    "arith::ArithDialect", "scf::SCFDialect",
    "vector::VectorDialect"
  ];
}

def ParallelizePass : Mask_Pass<"mask-parallelize"> {
  let summary = "Share large outer loops among threads";
  let description = [{
    Takes each outermost `scf.forall`, `scf.parallel` or `scf.for` marked
    `mask.independent` that has no results. An estimate of its work, made at run
    time, chooses between the loop as it was and a copy in the OpenMP dialect.
    Storage that only the loop uses is allocated once for each thread.
  }];
  let options = [
    Option<"threads", "threads", "int64_t", "0",
           "How many threads to use; 0 leaves that to OpenMP">
  ];
  let dependentDialects = [
    "arith::ArithDialect", "memref::MemRefDialect", "omp::OpenMPDialect",
    "scf::SCFDialect"
  ];
}

#endif // MASK_TRANSFORMS_TARGETPASSES_TD
