// Does the work of each call at once, but remembers that a card would not have.
// Where a real driver returns an error code, this one says what is wrong.

#include "Emulator.h"

#include "Costs.h"
#include "Instructions.h"
#include "Module.h"
#include "TensorMap.h"

#include <cstring>

using namespace mlir::mask::run;
using namespace mlir::mask::run::emulator;

/// What a block may use unless the host asks for more.
constexpr uint64_t kDefaultSharedBytes = 48 << 10;

static bool runsBackwards = false;
static bool isBusy = false;

void emulator::setBackwards(bool backwards) { runsBackwards = backwards; }

void emulator::expectIdle() {
  if (isBusy)
    fail("returns without waiting for the device");
}

static void count(uint64_t Costs::*cost, uint64_t amount = 1) {
  if (costs)
    costs->*cost += amount;
}

static uint64_t getVolume(Dim3 size) {
  return uint64_t{size[0]} * size[1] * size[2];
}

static std::string formatSize(Dim3 size) {
  return concat(size[0], "x", size[1], "x", size[2]);
}

static void expectWithin(const char *what, Dim3 size, Dim3 limit) {
  for (auto [extent, most] : llvm::zip_equal(size, limit))
    if (extent == 0 || extent > most)
      fail("a ", what, " of ", formatSize(size), " is not within 1x1x1 to ",
           formatSize(limit));
}

static void expectValidSizes(const Function &kernel, Dim3 grid, Dim3 block) {
  expectWithin("grid", grid, {INT32_MAX, 65535, 65535});
  expectWithin("block", block, {1024, 1024, 64});
  uint64_t maxThreads =
      kernel.maxBlockSize ? getVolume(*kernel.maxBlockSize) : 1024;
  if (getVolume(block) > std::min<uint64_t>(maxThreads, 1024))
    fail("a block of ", formatSize(block), " has too many threads");
  if (block != kernel.requiredBlockSize.value_or(block))
    fail("a block of ", formatSize(block), " is not the required ",
         formatSize(*kernel.requiredBlockSize));
}

static void expectSharedFits(const Function &kernel, uint64_t dynamicBytes) {
  uint64_t staticBytes = 0;
  for (const Region &variable : kernel.shared)
    staticBytes += variable.size;
  if (staticBytes > kDefaultSharedBytes)
    fail(staticBytes, " bytes of static shared memory are more than ",
         kDefaultSharedBytes);
  uint64_t limit = kDefaultSharedBytes;
  if (kernel.maxDynamicShared)
    limit = std::min<uint64_t>(staticBytes + *kernel.maxDynamicShared,
                               (kernel.module->chip >= 90 ? 227 : 163) << 10);
  if (staticBytes + dynamicBytes > limit)
    fail(staticBytes + dynamicBytes, " bytes of shared memory are more than ",
         limit);
}

static int launchKernel(void *function, unsigned gridX, unsigned gridY,
                        unsigned gridZ, unsigned blockX, unsigned blockY,
                        unsigned blockZ, unsigned sharedBytes, void *,
                        void **parameters, void **) {
  const auto &kernel = *static_cast<Function *>(function);
  Launch launch{kernel.name,
                kernel.entry,
                parameters,
                {gridX, gridY, gridZ},
                {blockX, blockY, blockZ},
                runsBackwards};
  {
    ErrorContext context(concat("cannot launch '", kernel.name, "'"));
    expectValidSizes(kernel, launch.gridSize, launch.blockSize);
    expectSharedFits(kernel, sharedBytes);
  }
  std::vector<Region> shared = kernel.shared;
  shared.push_back({"dynamic shared memory",
                    kernel.module->dynamicSharedAddress, sharedBytes});
  for (uint64_t i = 0, end = getVolume(launch.gridSize); i < end; ++i) {
    uint64_t block = runsBackwards ? end - 1 - i : i;
    mapVariables(shared, kernel.module->variables);
    runBlock(launch, {unsigned(block % gridX), unsigned(block / gridX % gridY),
                      unsigned(block / gridX / gridY)});
    endCopies();
    endProducts();
  }
  mapVariables({}, {});
  count(&Costs::launches);
  isBusy = true;
  return 0;
}

static int copy(uint64_t to, uint64_t from, size_t bytes, void *) {
  ErrorContext context("a copy");
  auto locate = [&](uint64_t address, bool isWrite) {
    char *pointer = llvm::bit_cast<char *>(address);
    return isDeviceAddress(pointer)
               ? translate(address, bytes, 1, isWrite, Space::Global)
               : pointer;
  };
  std::memmove(locate(to, true), locate(from, false), bytes);
  if (!isDeviceAddress(llvm::bit_cast<void *>(from)))
    count(&Costs::uploadedBytes, bytes);
  isBusy = true;
  return 0;
}

template <typename T>
static int fill(uint64_t to, T value, size_t length, void *) {
  ErrorContext context("a fill");
  char *bytes = translate(to, length * sizeof(T), sizeof(T), /*isWrite=*/true,
                          Space::Global);
  std::fill_n(reinterpret_cast<T *>(bytes), length, value);
  isBusy = true;
  return 0;
}

MaskCudaDriver emulator::getDriver() {
  MaskCudaDriver driver;
  // Devices, contexts and pools need no work.
#define SUCCEED(name, ...) driver.name = [](__VA_ARGS__) { return 0; };
  MASK_CUDA_DRIVER_FUNCTIONS(SUCCEED)
#undef SUCCEED
  driver.cuModuleLoadDataEx = [](void **module, const void *image, unsigned,
                                 int *, void **) {
    *module = new Module(static_cast<const char *>(image));
    return 0;
  };
  driver.cuModuleUnload = [](void *module) {
    delete static_cast<Module *>(module);
    return 0;
  };
  driver.cuModuleGetFunction = [](void **function, void *module,
                                  const char *name) {
    auto &kernels = static_cast<Module *>(module)->kernels;
    if (!kernels.contains(name))
      fail("there is no kernel '", name, "'");
    *function = &kernels[name];
    return 0;
  };
  driver.cuFuncSetAttribute = [](void *function, int attribute, int value) {
    if (attribute == MaskCudaMaxDynamicShared)
      static_cast<Function *>(function)->maxDynamicShared = value;
    return 0;
  };
  driver.cuStreamSynchronize = [](void *) {
    isBusy = false;
    count(&Costs::waits);
    return 0;
  };
  driver.cuMemAllocAsync = [](uint64_t *address, size_t bytes, void *) {
    *address = allocateGlobal(bytes);
    count(&Costs::allocations);
    return 0;
  };
  driver.cuMemFreeAsync = [](uint64_t address, void *) {
    freeGlobal(address);
    return 0;
  };
  driver.cuLaunchKernel = launchKernel;
  driver.cuMemcpyAsync = copy;
  driver.cuMemsetD16Async = fill<uint16_t>;
  driver.cuMemsetD32Async = fill<uint32_t>;
  driver.cuTensorMapEncodeTiled = encodeTensorMap;
  return driver;
}
