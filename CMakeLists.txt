cmake_minimum_required(VERSION 3.25)
project(Mask VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "An MLIR dialect and passes that vectorize ragged kernels")

option(MASK_BUILD_TOOLS "Build Mask's tools and plugin" ${PROJECT_IS_TOP_LEVEL})
option(MASK_BUILD_TESTS "Build Mask's tests" ${MASK_BUILD_TOOLS})
option(MASK_BUILD_PYTHON "Build the Python package; needs nanobind and NumPy" OFF)
option(MASK_INSTALL "Add Mask's install rules" ${PROJECT_IS_TOP_LEVEL})
option(MASK_WERROR "Treat compiler warnings as errors" OFF)
option(MASK_SANITIZE "Build with ASan, UBSan, assertions and libFuzzer" OFF)

if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CXX_FLAGS MATCHES "-O")
    set(CMAKE_BUILD_TYPE Release CACHE STRING "The type of build" FORCE)
  endif()
endif()

include(tools/cmake/MaskToolchain.cmake)
list(APPEND CMAKE_MODULE_PATH ${MLIR_CMAKE_DIR} ${LLVM_CMAKE_DIR})
include(TableGen)
include(AddLLVM)
include(AddMLIR)
include(tools/cmake/AddMask.cmake)
if(MASK_SANITIZE)
  include(tools/cmake/Sanitize.cmake)
endif()

# TableGen takes its search path from the directory's.
include_directories(SYSTEM ${LLVM_INCLUDE_DIRS} ${MLIR_INCLUDE_DIRS}
                    ${PROJECT_BINARY_DIR}/include)
include_directories(${PROJECT_SOURCE_DIR}/include)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
# Installed programs find libMLIR where it was at build time.
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

add_subdirectory(include/Mask)
add_subdirectory(lib)
if(MASK_BUILD_TOOLS)
  add_subdirectory(tools)
endif()
if(MASK_BUILD_TOOLS AND MASK_BUILD_TESTS)
  add_subdirectory(test)
endif()
if(MASK_INSTALL)
  include(tools/cmake/Install.cmake)
endif()
