find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module NumPy)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind 3 CONFIG REQUIRED)

# A domain of its own keeps it apart from the other MLIRs' bindings.
nanobind_add_module(MaskPython NOMINSIZE NB_SUPPRESS_WARNINGS NB_DOMAIN mask_mlir
                    Arrays.cpp Compiler.cpp DLPack.cpp Module.cpp)
target_link_libraries(MaskPython PRIVATE Mask::CAPI $<TARGET_FILE:MLIRCAPIRegisterEverything>)
# Debian keeps the headers of its own, older NumPy among Python's.
target_include_directories(MaskPython SYSTEM BEFORE PRIVATE ${Python_NumPy_INCLUDE_DIRS})
# Another MLIR in the process has functions of the same names.
target_link_options(MaskPython PRIVATE LINKER:-Bsymbolic-functions)
target_compile_options(MaskPython PRIVATE -Wall -Wextra -Wno-unused-parameter
                       $<$<BOOL:${MASK_WERROR}>:-Werror>)

# The build tree holds a whole package too, for the tests.
set(package ${PROJECT_BINARY_DIR}/python/mask_mlir)
set_target_properties(MaskPython PROPERTIES OUTPUT_NAME _native
                      LIBRARY_OUTPUT_DIRECTORY ${package})
file(GLOB files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/mask_mlir
     mask_mlir/*.py mask_mlir/*.pyi mask_mlir/py.typed)
foreach(file IN LISTS files)
  configure_file(mask_mlir/${file} ${package}/${file} COPYONLY)
endforeach()
install(TARGETS MaskPython LIBRARY DESTINATION mask_mlir COMPONENT Python
        EXCLUDE_FROM_ALL)
