#ifndef MASK_TRANSFORMS_TARGETPASSES_TD
#define MASK_TRANSFORMS_TARGETPASSES_TD

include "mlir/Pass/PassBase.td"

def SetTargetPass : Pass<"mask-set-target", "ModuleOp"> {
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
    Option<"vectorBits", "vector-bits", "int64_t", "0",
           "The register width to use (default: the CPU's)">
  ];
}

#endif // MASK_TRANSFORMS_TARGETPASSES_TD
