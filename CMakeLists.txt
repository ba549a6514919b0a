cmake_minimum_required(VERSION 3.25)
project(Mask VERSION 0.1.0 LANGUAGES C CXX)

option(MASK_BUILD_TESTS "Build Mask's tests" ${PROJECT_IS_TOP_LEVEL})
option(MASK_WERROR "Treat compiler warnings as errors" OFF)

find_package(MLIR REQUIRED CONFIG)
list(APPEND CMAKE_MODULE_PATH ${MLIR_CMAKE_DIR} ${LLVM_CMAKE_DIR})
include(TableGen)
include(AddLLVM)
include(AddMLIR)
include(tools/cmake/AddMask.cmake)

# TableGen takes its search path from the directory's.
include_directories(SYSTEM ${LLVM_INCLUDE_DIRS} ${MLIR_INCLUDE_DIRS}
                    ${PROJECT_BINARY_DIR}/include)
include_directories(${PROJECT_SOURCE_DIR}/include)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

add_subdirectory(include/Mask)
add_subdirectory(lib)
add_subdirectory(tools)
if(MASK_BUILD_TESTS)
  add_subdirectory(test)
endif()
