// Parses, lowers and compiles, without Python: the GIL is free meanwhile.

#ifndef MASK_LIB_BINDINGS_PYTHON_COMPILER_H
#define MASK_LIB_BINDINGS_PYTHON_COMPILER_H

#include "Mask/CAPI/Executable.h"

#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

namespace mlir::mask::python {

/// The severity, the location as MLIR prints it, and the text.
using Message = std::tuple<std::string, std::string, std::string>;

/// A parsed module, in a context of its own.
class Compiler {
public:
  /// `source` is text or bytecode, and `name` is its file.
  Compiler(std::string_view source, std::string_view name);
  Compiler(const Compiler &) = delete;
  Compiler &operator=(const Compiler &) = delete;
  ~Compiler();

  /// After an error, these two give nothing.
  std::optional<std::string> lower(std::string_view pipeline);
  MlirMaskExecutable compile(std::string_view options);

  std::vector<Message> messages;

private:
  MlirContext context;
  MlirModule module;
};

/// An `MlirStringCallback` for a `std::string`.
inline void appendText(MlirStringRef part, void *text) {
  static_cast<std::string *>(text)->append(part.data, part.length);
}

} // namespace mlir::mask::python

#endif // MASK_LIB_BINDINGS_PYTHON_COMPILER_H
