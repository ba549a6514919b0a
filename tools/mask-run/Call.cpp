#include "Call.h"

#include "Emulator/Emulator.h"
#include "Error.h"
#include "Runtime.h"
#include "mlir/IR/TypeUtilities.h"

#include <array>
#include <chrono>
#include <csignal>
#include <cstring>

using namespace mlir;
using namespace mlir::mask::run;

constexpr int64_t kWord = sizeof(int64_t);

namespace {
/// While it lives, a fault ends the process with an error instead of a crash.
class FaultReporter {
public:
  using Describer = std::function<std::string(int signal, const char *address)>;

  explicit FaultReporter(Describer describer) {
    describe = std::move(describer);
    struct sigaction action = {};
    action.sa_sigaction = [](int signal, siginfo_t *info, void *) {
      fail(describe(signal, static_cast<const char *>(info->si_addr)));
    };
    // InitLLVM has set up the other stack, which a stack overflow needs.
    action.sa_flags = SA_SIGINFO | SA_ONSTACK;
    for (auto [signal, saved] : llvm::zip_equal(kSignals, previous))
      sigaction(signal, &action, &saved);
  }
  FaultReporter(const FaultReporter &) = delete;
  FaultReporter &operator=(const FaultReporter &) = delete;
  ~FaultReporter() {
    for (auto [signal, saved] : llvm::zip_equal(kSignals, previous))
      sigaction(signal, &saved, nullptr);
  }

private:
  static constexpr std::array kSignals = {SIGSEGV, SIGBUS, SIGFPE, SIGILL,
                                          SIGTRAP};
  static inline Describer describe;
  std::array<struct sigaction, kSignals.size()> previous;
};
} // namespace

std::string Output::getName() const { return concat(kind, " ", index); }

Call::Call(const Kernel &kernel, ArrayRef<Input> inputs, Placement placement)
    : kernel(kernel), backwards(placement.backwards), buffers(inputs.size()),
      copies(inputs.size()), scalars(inputs.size()) {
  const Signature &signature = kernel.signature;
  for (auto [i, input, type] :
       llvm::enumerate(inputs, signature.type.getInputs())) {
    if (!isa<ShapedType>(type)) {
      scalars[i] = input.data.getBits(0);
      packed.push_back(&scalars[i]);
      continue;
    }
    ErrorContext context(concat("argument ", i));
    buffers[i] = input.aliasOf
                     ? buffers[*input.aliasOf]
                     : std::make_shared<Buffer>(input.data, type, placement,
                                                signature.isReadOnly[i]);
    if (kernel.gpu != Gpu::None)
      copies[i] = input.aliasOf
                      ? copies[*input.aliasOf]
                      : std::make_shared<DeviceCopy>(*buffers[i],
                                                     concat("argument ", i),
                                                     signature.isReadOnly[i]);
    MutableArrayRef<int64_t> descriptor =
        copies[i] ? copies[i]->getDescriptor() : buffers[i]->getDescriptor();
    borrowed.push_back(descriptor[0]);
    for (int64_t &word : descriptor)
      packed.push_back(&word);
  }

  int64_t end = 0;
  for (Type type : signature.type.getResults()) {
    auto shaped = dyn_cast<ShapedType>(type);
    int64_t alignment = shaped ? kWord : Array::getElementSize(type);
    end = llvm::divideCeilSigned(end, alignment) * alignment;
    resultOffsets.push_back(end);
    end += shaped ? kWord * getDescriptorLength(shaped.getRank()) : alignment;
  }
  results.resize((end / kWord) + 1);
  packed.push_back(results.data());
}

std::string Call::describeFault(int signal, const char *address) const {
  if (signal != SIGSEGV && signal != SIGBUS)
    return concat("the function trapped: ", strsignal(signal));
  if (emulator::isDeviceAddress(address))
    return "host code touches device memory";
  for (auto [index, buffer] : llvm::enumerate(buffers))
    if (auto fault = buffer ? buffer->describeFault(address) : std::nullopt)
      return concat("argument ", index, ": ", *fault);
  return concat("stray access or stack overflow at ",
                static_cast<const void *>(address), ", near no argument");
}

void Call::freeResults() {
  for (auto [index, type, offset] :
       llvm::enumerate(kernel.signature.type.getResults(), resultOffsets)) {
    int64_t allocated = results[offset / kWord];
    // Who frees a memref is up to the program.
    if (isa<ShapedType>(type) && allocated != 0 &&
        !heap::release(llvm::bit_cast<void *>(allocated)) &&
        isa<TensorType>(type) && kernel.signature.ownsResults &&
        !llvm::is_contained(borrowed, allocated))
      fail("result ", index,
           " is neither an argument's memory nor an allocation of its own");
  }
}

static Array readResult(Type type, ArrayRef<int64_t> results, int64_t offset,
                        Gpu gpu) {
  if (auto shaped = dyn_cast<ShapedType>(type)) {
    ArrayRef<int64_t> descriptor =
        results.slice(offset / kWord, getDescriptorLength(shaped.getRank()));
    return gpu == Gpu::None
               ? readMemRef(shaped.getElementType(), descriptor)
               : readDeviceMemRef(gpu, shaped.getElementType(), descriptor);
  }
  Array scalar(type, {});
  scalar.setBits(0, results[offset / kWord] >> (8 * (offset % kWord)));
  return scalar;
}

Outcome Call::run(emulator::Costs *costs) {
  FaultReporter reporter([this](int signal, const char *address) {
    return describeFault(signal, address);
  });
  heap::reset(/*junk=*/true);
  emulator::setBackwards(backwards);
  kernel.reset();
  emulator::costs = costs;
  kernel.entry(packed.data());
  emulator::costs = nullptr;
  emulator::expectIdle();
  for (const std::shared_ptr<DeviceCopy> &copy : copies)
    if (copy)
      copy->copyBack();

  Outcome outcome;
  FunctionType type = kernel.signature.type;
  for (auto [index, result, offset] :
       llvm::enumerate(type.getResults(), resultOffsets))
    outcome.outputs.push_back(
        {"result", index, readResult(result, results, offset, kernel.gpu)});
  for (auto [index, buffer] : llvm::enumerate(buffers)) {
    if (!isa<MemRefType>(type.getInput(index)))
      continue;
    outcome.outputs.push_back({"argument", index, buffer->read()});
    ErrorContext context(outcome.outputs.back().getName());
    buffer->expectGapsUntouched();
  }
  freeResults();
  outcome.numAllocations = heap::getNumAllocations();
  outcome.peakBytes = heap::getPeakBytes();
  kernel.reset();
  outcome.numLeaks = heap::releaseAll();
  return outcome;
}

double Call::time(int64_t count) {
  FaultReporter reporter([this](int signal, const char *address) {
    return describeFault(signal, address);
  });
  heap::reset(/*junk=*/false);
  void **arguments = packed.data();
  bool returnsMemory = llvm::any_of(kernel.signature.type.getResults(),
                                    llvm::IsaPred<ShapedType>);
  auto start = std::chrono::steady_clock::now();
  for (int64_t i = 0; i < count; ++i) {
    kernel.entry(arguments);
    if (returnsMemory)
      freeResults();
  }
  std::chrono::duration<double> elapsed =
      std::chrono::steady_clock::now() - start;
  kernel.reset();
  heap::releaseAll();
  return elapsed.count() / static_cast<double>(count);
}
