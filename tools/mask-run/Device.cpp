#include "Device.h"

#include "../cuda-runtime/Runtime.h"
#include "Emulator/Emulator.h"
#include "Error.h"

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

/// The descriptor of a copy at `to` of the memory at `from`.
static Descriptor rebase(ArrayRef<int64_t> descriptor, const char *from,
                         const char *to) {
  Descriptor moved(descriptor);
  moved[0] = moved[1] = llvm::bit_cast<uint64_t>(to) +
                        (descriptor[1] - llvm::bit_cast<uint64_t>(from));
  return moved;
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
    fail(name, ": written, but it is a tensor that is no op's destination");
}

Array mask::run::readDeviceMemRef(Gpu gpu, Type element,
                                  ArrayRef<int64_t> descriptor) {
  size_t rank = (descriptor.size() - 3) / 2;
  int64_t lowest = descriptor[2], highest = lowest;
  for (auto [size, stride] :
       llvm::zip_equal(descriptor.slice(3, rank), descriptor.take_back(rank))) {
    if (size <= 0)
      return readMemRef(element, descriptor);
    (stride < 0 ? lowest : highest) += (size - 1) * stride;
  }
  int64_t elementSize = Array::getElementSize(element);
  auto *from = llvm::bit_cast<char *>(descriptor[1] + (lowest * elementSize));
  if (gpu == Gpu::Emulate && !emulator::isDeviceAddress(from))
    fail("returns memory of the host");
  std::vector<char> bytes((highest - lowest + 1) * elementSize);
  copyAndWait(bytes.data(), from, bytes.size());
  return readMemRef(element, rebase(descriptor, from, bytes.data()));
}
