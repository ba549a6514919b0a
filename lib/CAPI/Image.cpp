// The bytes are a line with the format, a line with the hash of the rest, a
// line of JSON, and the object file.

#include "Image.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

using namespace mlir;
using namespace mlir::mask;
using llvm::createStringError;

constexpr StringLiteral kImageMagic = "mask executable ";
/// Changes with the JSON, the entries, or what the code asks of Runtime.h.
constexpr StringLiteral kImageVersion = "1";
constexpr size_t kHashDigits = 16, kObjectAlignment = 16;

static std::string hashImage(StringRef bytes) {
  return llvm::utohexstr(llvm::xxh3_64bits(bytes), /*LowerCase=*/true,
                         kHashDigits);
}

std::string capi::writeImage(const Image &image) {
  std::string bytes = (kImageMagic + kImageVersion + "\n").str();
  size_t hash = bytes.size();
  bytes.append(kHashDigits, '0').push_back('\n');
  size_t rest = bytes.size();
  llvm::raw_string_ostream(bytes)
      << llvm::json::Value(llvm::json::Object{{"triple", image.triple},
                                              {"features", image.features},
                                              {"functions", image.functions}});
  bytes.resize(llvm::alignTo(bytes.size() + 1, kObjectAlignment) - 1, ' ');
  bytes.push_back('\n');
  bytes.append(image.object);
  bytes.replace(hash, kHashDigits, hashImage(StringRef(bytes).substr(rest)));
  return bytes;
}

llvm::Expected<capi::Image> capi::readImage(StringRef bytes) {
  if (!bytes.consume_front(kImageMagic))
    return createStringError("this is not a saved executable of Mask");
  auto [version, hashed] = bytes.split('\n');
  if (version.rtrim('\r') != kImageVersion)
    return createStringError("the executable was saved by another version of "
                             "Mask; compile it again");
  auto [hash, rest] = hashed.split('\n');
  if (hash != hashImage(rest))
    return createStringError("the saved executable is cut short or damaged");

  Image image;
  auto [text, object] = rest.split('\n');
  image.object = object;
  llvm::Expected<llvm::json::Value> value = llvm::json::parse(text);
  if (!value)
    return value.takeError();
  llvm::json::Path::Root root;
  llvm::json::ObjectMapper fields(*value, root);
  if (!fields || !fields.map("triple", image.triple) ||
      !fields.map("features", image.features) ||
      !fields.map("functions", image.functions))
    return root.getError();
  return image;
}
