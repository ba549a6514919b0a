add_mask_executable(mask-opt mask-opt)
add_mask_executable(mask-run mask-run mlir_c_runner_utils)
add_mask_executable(mask-lsp-server mask-lsp-server)

add_library(MaskPlugin MODULE plugin/MaskPlugin.cpp)
target_link_libraries(MaskPlugin PRIVATE Mask::Mask)
mask_configure_target(MaskPlugin)
set_target_properties(MaskPlugin PROPERTIES PREFIX "" DEFINE_SYMBOL "")
