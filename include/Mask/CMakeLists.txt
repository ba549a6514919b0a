add_subdirectory(IR)

foreach(layer Transforms Conversion)
  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${layer})
  set(LLVM_TARGET_DEFINITIONS ${layer}/Passes.td)
  mlir_tablegen(${layer}/Passes.h.inc -gen-pass-decls -name Mask${layer})
endforeach()

file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/TransformOps)
set(LLVM_TARGET_DEFINITIONS TransformOps/TransformOps.td)
mlir_tablegen(TransformOps/TransformOps.h.inc -gen-op-decls)
mlir_tablegen(TransformOps/TransformOps.cpp.inc -gen-op-defs)

add_public_tablegen_target(MaskIncGen)
add_dependencies(MaskIncGen MaskIRIncGen)
