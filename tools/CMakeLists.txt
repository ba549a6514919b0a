add_mask_executable(mask-opt mask-opt)
