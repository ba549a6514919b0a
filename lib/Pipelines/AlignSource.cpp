#include "Mask/Mask.h"

#include "mlir/Bytecode/BytecodeReader.h"

std::unique_ptr<llvm::MemoryBuffer>
mlir::mask::alignSource(std::unique_ptr<llvm::MemoryBuffer> source) {
  // A large file is mapped, and so starts at a page already.
  constexpr llvm::Align kPage = llvm::Align::Constant<4096>();
  if (!source || !isBytecode(*source) ||
      llvm::isAddrAligned(kPage, source->getBufferStart()))
    return source;
  auto copy = llvm::WritableMemoryBuffer::getNewUninitMemBuffer(
      source->getBufferSize(), source->getBufferIdentifier(), kPage);
  llvm::copy(source->getBuffer(), copy->getBufferStart());
  return copy;
}
