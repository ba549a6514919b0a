#include "Error.h"

#include "llvm/Support/WithColor.h"

#include <cstdio>
#include <cstdlib>
#include <vector>

using namespace mlir::mask;

static std::vector<std::string> subjects;

run::ErrorContext::ErrorContext(std::string subject) {
  subjects.push_back(std::move(subject));
}

run::ErrorContext::~ErrorContext() { subjects.pop_back(); }

void run::exitWithError(llvm::StringRef message) {
  std::fflush(stdout);
  llvm::outs().flush();
  llvm::raw_ostream &os = llvm::WithColor::error(llvm::errs(), "mask-run");
  for (const std::string &subject : subjects)
    if (!subject.empty())
      os << subject << ": ";
  os << message << "\n";
  std::_Exit(1);
}
