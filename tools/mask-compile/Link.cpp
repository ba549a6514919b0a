#include "Link.h"

#include "../common/OutputFile.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/Signals.h"

using namespace mlir;
using llvm::createStringError;

llvm::Expected<std::string>
mask::compile::link(StringRef linker, StringRef object, bool needsOpenMP) {
  // The linker sees only these two names, and never one that the user chose.
  SmallString<128> input, output;
  llvm::FileRemover inputRemover, outputRemover;
  for (auto [path, suffix, remover] :
       {std::tuple(&input, "o", &inputRemover),
        std::tuple(&output, "so", &outputRemover)}) {
    std::error_code error =
        llvm::sys::fs::createTemporaryFile("mask", suffix, *path);
    if (!error)
      error = llvm::sys::fs::make_absolute(*path);
    if (error)
      return createStringError("cannot create a temporary file: " +
                               error.message());
    remover->setFile(*path);
    llvm::sys::RemoveFileOnSignal(*path);
  }
  if (std::error_code error = writeFile(input, object))
    return llvm::createFileError(input, error);

  SmallVector<StringRef> command{linker, "-shared", input, "-o", output, "-lm"};
  if (needsOpenMP)
    command.push_back("-l:libomp.so.5");
  std::string problem;
  if (llvm::sys::ExecuteAndWait(linker, command, std::nullopt, {}, 0, 0,
                                &problem) != 0)
    return createStringError("the linker '" + linker + "' failed" +
                             (problem.empty() ? "" : ": ") + problem);
  auto library = llvm::MemoryBuffer::getFile(output);
  if (!library)
    return llvm::createFileError(output, library.getError());
  return (*library)->getBuffer().str();
}
