# Finds MLIR, and stops at a toolchain that Mask cannot work with. Both Mask's
# own build and its installed package include this file.

# LLVM's package runs its checks with the C compiler.
enable_language(C)
find_package(MLIR CONFIG HINTS ${MASK_MLIR_DIR} /usr/lib/llvm-22)

set(mask_advice "Install MLIR 22 (on Debian: libmlir-22-dev, mlir-22-tools and \
llvm-22-dev) and configure a new build directory with \
-DMLIR_DIR=<prefix>/lib/cmake/mlir.")
if(NOT MLIR_FOUND)
  message(FATAL_ERROR "Mask found no MLIR. ${mask_advice}")
elseif(NOT LLVM_VERSION_MAJOR EQUAL 22)
  message(FATAL_ERROR "Mask needs MLIR 22, but ${MLIR_DIR} has version \
${LLVM_PACKAGE_VERSION}. ${mask_advice}")
elseif(NOT TARGET MLIR OR NOT TARGET LLVM)
  message(FATAL_ERROR "Mask links to the shared libMLIR and libLLVM, which \
${MLIR_DIR} lacks. Build LLVM with -DLLVM_LINK_LLVM_DYLIB=ON.")
endif()

# GCC would give each binary its own copy of a trait's TypeID, and hasTrait<>
# would be false for upstream's ops.
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND
   (CMAKE_CXX_FLAGS MATCHES "-fvisibility(=|-inlines-)hidden" OR
    CMAKE_CXX_VISIBILITY_PRESET STREQUAL "hidden" OR
    CMAKE_VISIBILITY_INLINES_HIDDEN))
  message(FATAL_ERROR "With GCC, hidden visibility silently breaks MLIR's op \
traits. Build with Clang, or drop -fvisibility=hidden and \
-fvisibility-inlines-hidden (LLVM's HandleLLVMOptions adds the second).")
endif()
