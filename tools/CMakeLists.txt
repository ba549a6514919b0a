add_library(MaskToolsCommon OBJECT common/OutputFile.cpp)
mask_configure_target(MaskToolsCommon)

add_mask_executable(mask-opt mask-opt MaskToolsCommon)
add_mask_executable(mask-compile mask-compile MaskToolsCommon Mask::CodeGen)
add_mask_executable(mask-run mask-run MaskToolsCommon Mask::CodeGen
                    mlir_c_runner_utils)
add_mask_executable(mask-lsp-server mask-lsp-server)

add_library(MaskCUDARuntime SHARED cuda-runtime/Context.c
            cuda-runtime/Resources.c cuda-runtime/Work.c)
target_include_directories(MaskCUDARuntime PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_compile_options(MaskCUDARuntime PRIVATE -Wall -Wextra
                       -Wno-unused-parameter $<$<BOOL:${MASK_WERROR}>:-Werror>)
target_link_libraries(MaskCUDARuntime PRIVATE ${CMAKE_DL_LIBS})
target_link_libraries(mask-run PRIVATE MaskCUDARuntime)
set_target_properties(mask-run PROPERTIES INSTALL_RPATH $ORIGIN/../lib)

add_library(MaskPlugin MODULE plugin/MaskPlugin.cpp)
target_link_libraries(MaskPlugin PRIVATE Mask::Mask)
mask_configure_target(MaskPlugin)
set_target_properties(MaskPlugin PROPERTIES PREFIX "" DEFINE_SYMBOL "")

add_custom_target(mask-docs
  COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/generate_docs.py
          --llvm ${LLVM_INSTALL_PREFIX} --mask-opt $<TARGET_FILE:mask-opt>)
