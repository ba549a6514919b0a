#include "Device.h"

#include "Emulator/Emulator.h"
#include "Error.h"
#include "Mask/CUDARuntime.h"

using namespace mlir;
using namespace mlir::mask::run;

/// Of the driver's allocations.
constexpr int64_t kAlignment = 256;

void mask::run::selectGpu(Gpu gpu) {
  MaskCudaDriver emulated = emulator::getDriver();
  maskCudaConfigure(gpu == Gpu::Emulate ? &emulated : nullptr,
                    [](const char *message) { fail(message); });
}

static void copyAndWait(void *to, const void *from, size_t bytes) {
  mgpuMemcpy(to, from, bytes, /*stream=*/nullptr);
  mgpuStreamSynchronize(nullptr);
}

DeviceCopy::DeviceCopy(Buffer &buffer, std::string name, bool readOnly)
    : buffer(buffer), name(std::move(name)), readOnly(readOnly) {
  ArrayRef<char> span = buffer.getSpan();
  int64_t lead = llvm::bit_cast<int64_t>(span.data()) % kAlignment;
  allocation = static_cast<char *>(
      mgpuMemAlloc(lead + span.size(), nullptr, /*hostShared=*/false));
  start = allocation + lead;
  emulator::nameAllocation(start, this->name);
  copyAndWait(start, span.data(), span.size());
  descriptor = rebase(buffer.getDescriptor(), span.data(), start);
}

DeviceCopy::~DeviceCopy() { mgpuMemFree(allocation, nullptr); }

void DeviceCopy::copyBack() {
  MutableArrayRef<char> span = buffer.getSpan();
  std::vector<char> bytes(span.size());
  copyAndWait(bytes.data(), start, span.size());
  if (!readOnly)
    llvm::copy(bytes, span.begin());
  else if (!llvm::equal(bytes, span))
    fail(name, ": ", kInputWritten);
}

Array mask::run::readDeviceMemRef(Gpu gpu, Type element,
                                  ArrayRef<int64_t> descriptor) {
  ArrayRef<char> span = findSpan(element, descriptor);
  if (gpu == Gpu::Emulate && !span.empty() &&
      !emulator::isDeviceAddress(span.data()))
    fail("returns memory of the host");
  std::vector<char> bytes(span.size());
  copyAndWait(bytes.data(), span.data(), span.size());
  return readMemRef(element, rebase(descriptor, span.data(), bytes.data()));
}
