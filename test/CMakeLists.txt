# CMake 3.25 does not find the multiarch directory when it links with lld.
if(NOT CMAKE_LIBRARY_ARCHITECTURE)
  set(CMAKE_LIBRARY_ARCHITECTURE ${CMAKE_SYSTEM_PROCESSOR}-linux-gnu)
endif()
find_package(GTest REQUIRED)
add_mask_executable(MaskUnitTests Unit GTest::gtest_main)
set_target_properties(MaskUnitTests PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/Unit)

add_executable(mask-capi-test CAPI/mask.c)
target_link_libraries(mask-capi-test PRIVATE Mask::CAPI)
set_target_properties(mask-capi-test PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_subdirectory(Fuzz)

if(MASK_BUILD_PYTHON)
  get_directory_property(bindings_python DIRECTORY ../lib/Bindings/Python
                         DEFINITION Python_EXECUTABLE)
endif()
set(sanitize ${MASK_SANITIZE})
llvm_canonicalize_cmake_booleans(sanitize)
configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
configure_file(Unit/lit.site.cfg.py.in Unit/lit.site.cfg.py @ONLY)

find_program(LLVM_EXTERNAL_LIT NAMES lit llvm-lit HINTS ${LLVM_TOOLS_BINARY_DIR}
             REQUIRED)
add_custom_target(check-mask
  COMMAND ${LLVM_EXTERNAL_LIT} -sv ${CMAKE_CURRENT_BINARY_DIR}
  USES_TERMINAL)
add_dependencies(check-mask mask-opt mask-compile mask-run mask-lsp-server MaskPlugin
                 MaskUnitTests mask-capi-test mask-fuzzers mask-each-pass)
if(MASK_BUILD_PYTHON)
  add_dependencies(check-mask MaskPython)
endif()
