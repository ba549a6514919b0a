// An executable as bytes. They are the same whether it was just compiled or is
// read from a file, so there is one way to load it.

#ifndef MASK_LIB_CAPI_IMAGE_H
#define MASK_LIB_CAPI_IMAGE_H

#include "Signature.h"

namespace mlir::mask::capi {

struct Image {
  std::string triple;
  std::vector<std::string> features;
  std::vector<Signature> functions;
  /// An object file, with an entry for each function.
  StringRef object;
};

/// An entry reads the arguments from one array of words, and writes the results
/// to another. Each starts at a word.
using Entry = void (*)(const int64_t *arguments, int64_t *results);

inline std::string getEntryName(size_t function) {
  return "mask.entry." + std::to_string(function);
}

std::string writeImage(const Image &image);

/// The result's `object` is a part of `bytes`, and as aligned as they are.
llvm::Expected<Image> readImage(StringRef bytes);

} // namespace mlir::mask::capi

#endif // MASK_LIB_CAPI_IMAGE_H
