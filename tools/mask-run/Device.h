// Moves arguments and results between the host and a GPU, real or emulated.

#ifndef MASK_RUN_DEVICE_H
#define MASK_RUN_DEVICE_H

#include "Buffer.h"

namespace mlir::mask::run {

enum class Gpu { None, Emulate, Cuda };

/// Chooses the driver, for the whole process.
void selectGpu(Gpu gpu);

/// A buffer's memory on the device, with the same layout and alignment.
class DeviceCopy {
public:
  DeviceCopy(Buffer &buffer, std::string name, bool readOnly);
  DeviceCopy(const DeviceCopy &) = delete;
  DeviceCopy &operator=(const DeviceCopy &) = delete;
  ~DeviceCopy();

  MutableArrayRef<int64_t> getDescriptor() { return descriptor; }
  /// Gives the buffer what the device now holds.
  void copyBack();

private:
  Buffer &buffer;
  std::string name;
  bool readOnly;
  char *allocation, *start;
  Descriptor descriptor;
};

/// Copies the elements that `descriptor` points to, in the memory of `gpu`.
Array readDeviceMemRef(Gpu gpu, Type element, ArrayRef<int64_t> descriptor);

} // namespace mlir::mask::run

#endif // MASK_RUN_DEVICE_H
