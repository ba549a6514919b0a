// Writes the current version, and reads each earlier one.

#include "Bytecode.h"

#include "Mask/IR/MaskOps.h"

using namespace mlir;
using namespace mlir::mask;

/// Rises whenever a file of the new release would mislead the old one.
constexpr uint64_t kVersion = 2;

namespace {
struct Version : DialectVersion {
  uint64_t number = 0;
};
} // namespace

void Bytecode::writeVersion(DialectBytecodeWriter &writer) const {
  writer.writeVarInt(kVersion);
}

std::unique_ptr<DialectVersion>
Bytecode::readVersion(DialectBytecodeReader &reader) const {
  auto version = std::make_unique<Version>();
  if (failed(reader.readVarInt(version->number)))
    return nullptr;
  if (version->number > kVersion) {
    reader.emitError("the file has version ")
        << version->number << " of the mask dialect, but this release reads "
        << "only up to version " << kVersion;
    return nullptr;
  }
  return version;
}

LogicalResult ScanOp::readProperties(DialectBytecodeReader &reader,
                                     OperationState &state) {
  auto &properties = state.getOrAddProperties<Properties>();
  const DialectVersion *version =
      reader.getDialectVersion<MaskDialect>().value_or(nullptr);
  bool hasReverse =
      version && static_cast<const Version *>(version)->number >= 2;
  return failure(
      failed(reader.readOptionalAttribute(properties.associative)) ||
      failed(reader.readAttribute(properties.dimension)) ||
      failed(reader.readOptionalAttribute(properties.ordered)) ||
      (hasReverse && failed(reader.readOptionalAttribute(properties.reverse))));
}

void ScanOp::writeProperties(DialectBytecodeWriter &writer) {
  writer.writeOptionalAttribute(getAssociativeAttr());
  writer.writeAttribute(getDimensionAttr());
  writer.writeOptionalAttribute(getOrderedAttr());
  writer.writeOptionalAttribute(getReverseAttr());
}
