// The functions that the driver gives a kernel.

#include "Instructions.h"

#include "Memory.h"
#include "llvm/Support/Regex.h"

#include <cstdio>
#include <cstring>

using namespace mlir::mask::run;
using namespace mlir::mask::run::emulator;
using llvm::StringRef;

/// The next value from `address` on that is aligned to its size.
template <typename T>
static T take(uint64_t &address) {
  address = llvm::alignTo(address, sizeof(T));
  T value;
  std::memcpy(&value,
              translate(address, sizeof(T), 1, /*isWrite=*/false, Space::Any),
              sizeof(T));
  address += sizeof(T);
  return value;
}

static std::string readString(uint64_t address) {
  std::string text;
  while (char next = take<char>(address))
    text += next;
  return text;
}

static void print(Registers &r) {
  static const llvm::Regex number("^%[-+ #0-9.]*(l*[diuxX]|[efgEFG])");
  std::string format = readString(r.in[0]);
  uint64_t arguments = r.in[1];
  for (StringRef rest = format; !rest.empty();) {
    llvm::SmallVector<StringRef> parts;
    if (rest.consume_front("%%")) {
      std::putchar('%');
    } else if (rest.front() != '%') {
      std::putchar(rest.front());
      rest = rest.drop_front();
    } else if (number.match(rest, &parts)) {
      std::string conversion = parts[0].str();
      if (parts[1].front() == 'l')
        std::printf(conversion.c_str(), take<int64_t>(arguments));
      else if (StringRef("diuxX").contains(parts[1]))
        std::printf(conversion.c_str(), take<int32_t>(arguments));
      else
        std::printf(conversion.c_str(), take<double>(arguments));
      rest = rest.drop_front(conversion.size());
    } else {
      failInKernel("prints with a format that the emulator does not know: ",
                   rest);
    }
  }
}

Behavior emulator::decodeSystemCall(StringRef name) {
  if (name == "__assertfail")
    return [](Registers &r) { failInKernel(readString(r.in[0])); };
  return name == "vprintf" ? print : Behavior();
}
