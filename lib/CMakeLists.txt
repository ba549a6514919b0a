# Each layer links only to those before it.
add_mask_library(IR MLIR LLVM)
add_mask_library(Analysis MaskIR)
add_mask_library(Target MaskIR)
# The passes of Mask/Transforms/Passes.h, and those of Mask/Conversion/Passes.h.
add_mask_library(Transforms MaskAnalysis MaskTarget
  FOLDERS Support Graph Memory Tiles Edge
          Backends/Math Backends/Threads Backends/GPU/Host)
add_mask_library(Conversion MaskTransforms
  FOLDERS Schedule Backends/NDVector Backends/CPU Backends/LLVM
          Backends/GPU/Blocks Reference)
add_mask_library(TransformOps MaskConversion)
# With assertions, an extension calls checks that a release of MLIR lacks.
target_compile_options(MaskTransformOps PRIVATE -DNDEBUG)
if(MASK_SANITIZE)
  # The precompiled header was built with -UNDEBUG.
  set_target_properties(MaskTransformOps PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)
endif()
add_mask_library(Pipelines MaskTransformOps)
add_mask_library(CodeGen MLIR LLVM)
# MLIR has its C API only as archives, whose targets would bring in all of
# MLIR's other archives beside the shared library.
add_mask_library(CAPI MaskPipelines MaskCodeGen mlir_c_runner_utils
                 ${CMAKE_DL_LIBS} $<TARGET_FILE:MLIRCAPIIR>)

# The installed package adds MLIR's directories once it has found them.
target_include_directories(MaskIR INTERFACE $<INSTALL_INTERFACE:include>
                           $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_include_directories(MaskIR SYSTEM INTERFACE
  "$<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include;${LLVM_INCLUDE_DIRS};${MLIR_INCLUDE_DIRS}>")

add_library(Mask INTERFACE)
add_library(Mask::Mask ALIAS Mask)
target_link_libraries(Mask INTERFACE MaskPipelines)

if(MASK_BUILD_PYTHON)
  add_subdirectory(Bindings/Python)
endif()
