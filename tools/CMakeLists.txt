add_mask_executable(mask-opt mask-opt)
add_mask_executable(mask-run mask-run mlir_c_runner_utils)
