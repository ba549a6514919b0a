// Brings a caller's arrays into the layouts that a function takes, calls it,
// and gives each result an owner.

#include "Executable.h"
#include "Runtime.h"
#include "Target/Thresholds.h"
#include "View.h"
#include "mlir/CAPI/Support.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::mask;
using namespace mlir::mask::capi;

namespace {
/// A block of the heap, which several results may show.
using Storage = std::shared_ptr<void>;

struct Argument {
  /// The same, unless the function gets a copy.
  View given, passed;
  Storage copy;
};

struct Owner {
  Storage storage;
  SmallVector<int64_t, 6> sizes, strides;
  std::array<int64_t, 2> scalar = {};
};

class Invocation {
public:
  explicit Invocation(const Function &function)
      : function(function), signature(function.signature),
        call(*function.workspace) {}

  /// After a failure, `call` has the cause.
  LogicalResult run(const MlirMaskArray *given, MlirMaskResult *results);

private:
  template <typename... Values>
  LogicalResult refuse(size_t index, const char *format, Values &&...values);
  LogicalResult takeArgument(size_t index, const MlirMaskArray &array);
  /// Points `view` at a new copy, in the layout of `parameter`.
  LogicalResult copyInto(Storage &storage, View &view,
                         const Parameter &parameter);
  LogicalResult separate(size_t index, size_t other);
  MlirMaskResult takeResult(const Parameter &parameter, const int64_t *words,
                            Owner &owner);

  const Function &function;
  const Signature &signature;
  SmallVector<Argument, 6> arguments;
  SmallVector<Storage, 4> returned;

public:
  Call call;
};
} // namespace

/// The strides of `parameter` at `sizes`, in elements. Those that it leaves
/// open step over all that the other dimensions reach.
static SmallVector<int64_t, 6> chooseStrides(const Parameter &parameter,
                                             ArrayRef<int64_t> sizes) {
  SmallVector<int64_t, 6> strides(sizes.size(), ShapedType::kDynamic);
  if (!parameter.isDense)
    llvm::copy(parameter.strides, strides.begin());
  int64_t reach = 1;
  for (auto [size, stride] : llvm::zip_equal(sizes, strides))
    if (ShapedType::isStatic(stride) && size > 0)
      reach += (size - 1) * std::abs(stride);
  for (size_t dim : llvm::reverse(llvm::seq(sizes.size())))
    if (ShapedType::isDynamic(strides[dim]))
      strides[dim] = std::exchange(reach, reach * sizes[dim]);
  return strides;
}

static bool isStrideFixed(const Parameter &parameter, size_t dim) {
  return parameter.isDense || ShapedType::isStatic(parameter.strides[dim]);
}

static bool fitsLayout(const View &view, const Parameter &parameter) {
  if (view.isEmpty())
    return true;
  int64_t bytes = view.elementBytes;
  // A complex number is aligned as its parts are.
  bool isComplex = StringRef(parameter.element).starts_with("complex");
  if (reinterpret_cast<uintptr_t>(view.data) % (isComplex ? bytes / 2 : bytes))
    return false;
  for (auto [dim, stride] :
       llvm::enumerate(chooseStrides(parameter, view.sizes)))
    if (view.sizes[dim] > 1 &&
        (isStrideFixed(parameter, dim) ? view.strides[dim] != stride * bytes
                                       : view.strides[dim] % bytes != 0))
      return false;
  return true;
}

static void appendWords(SmallVectorImpl<int64_t> &words, const View &view,
                        const Parameter &parameter) {
  if (parameter.kind == MlirMaskScalar) {
    size_t start = words.size();
    words.resize(start + parameter.getNumWords());
    std::memcpy(&words[start], view.data, view.elementBytes);
    return;
  }
  int64_t offset =
      ShapedType::isStatic(parameter.offset) ? parameter.offset : 0;
  int64_t base =
      reinterpret_cast<intptr_t>(view.data) - offset * view.elementBytes;
  words.append({base, base, offset});
  llvm::append_range(words, view.sizes);
  for (auto [dim, stride] :
       llvm::enumerate(chooseStrides(parameter, view.sizes)))
    words.push_back(isStrideFixed(parameter, dim) || view.sizes[dim] <= 1
                        ? stride
                        : view.strides[dim] / view.elementBytes);
}

template <typename... Values>
LogicalResult Invocation::refuse(size_t index, const char *format,
                                 Values &&...values) {
  call.fail(MlirMaskBadArgument,
            llvm::formatv("argument {0} of @{1} {2}", index, signature.name,
                          llvm::formatv(format, values...))
                .str());
  return failure();
}

LogicalResult Invocation::copyInto(Storage &storage, View &view,
                                   const Parameter &parameter) {
  View copy = view;
  copy.strides = chooseStrides(parameter, view.sizes);
  for (int64_t &stride : copy.strides)
    stride *= view.elementBytes;
  auto [low, high] = copy.getSpan();
  storage.reset(
      std::aligned_alloc(kStorageAlignment,
                         llvm::alignTo(high - low + 1, kStorageAlignment)),
      std::free);
  if (!storage) {
    call.fail(MlirMaskOutOfMemory, "there is no memory to copy an array");
    return failure();
  }
  copy.data = static_cast<char *>(storage.get()) - low;
  copyElements(view, copy);
  view = copy;
  return success();
}

LogicalResult Invocation::takeArgument(size_t index,
                                       const MlirMaskArray &array) {
  const Parameter &parameter = signature.arguments[index];
  size_t rank = parameter.sizes.size();
  if (array.rank != static_cast<intptr_t>(rank))
    return refuse(index, "must have rank {0}, but has rank {1}", rank,
                  array.rank);
  for (auto [dim, size] : llvm::enumerate(parameter.sizes))
    if (ShapedType::isStatic(size) && size != array.sizes[dim])
      return refuse(index, "must have size {0} in dimension {1}, but has {2}",
                    size, dim, array.sizes[dim]);
  View view{static_cast<char *>(array.data),
            parameter.elementBytes,
            {array.sizes, rank},
            {array.strides, array.strides + rank}};
  Argument &argument = arguments.emplace_back(Argument{view, view, nullptr});
  if (parameter.kind == MlirMaskScalar || fitsLayout(view, parameter))
    return success();
  // One array that is passed twice stays one.
  for (size_t earlier : llvm::seq(index)) {
    if (signature.arguments[earlier].kind == parameter.kind &&
        arguments[earlier].given == view &&
        fitsLayout(arguments[earlier].passed, parameter)) {
      argument = arguments[earlier];
      return success();
    }
  }
  return copyInto(argument.copy, argument.passed, parameter);
}

/// Sees that a write to the memref `other` means the same for argument `index`
/// as the types promise.
LogicalResult Invocation::separate(size_t index, size_t other) {
  const Parameter &parameter = signature.arguments[index];
  Argument &argument = arguments[index], &written = arguments[other];
  if (parameter.kind == MlirMaskTensor &&
      mayOverlap(argument.passed, written.passed))
    return copyInto(argument.copy, argument.passed, parameter);
  if (parameter.kind == MlirMaskMemRef && argument.copy != written.copy &&
      overlap(argument.given, written.given))
    return refuse(index,
                  "shares memory with argument {0}, which may be written, but "
                  "one of them would have to be copied for its strides",
                  other);
  return success();
}

MlirMaskResult Invocation::takeResult(const Parameter &parameter,
                                      const int64_t *words, Owner &owner) {
  if (parameter.kind == MlirMaskScalar) {
    std::memcpy(owner.scalar.data(), words, parameter.elementBytes);
    return {{owner.scalar.data(), 0, nullptr, nullptr}, -1, &owner};
  }
  size_t rank = parameter.sizes.size();
  auto *block = llvm::bit_cast<void *>(words[0]);
  owner.sizes.assign(words + 3, words + 3 + rank);
  View view{llvm::bit_cast<char *>(words[1]) +
                words[2] * parameter.elementBytes,
            parameter.elementBytes,
            owner.sizes,
            {}};
  for (int64_t stride : ArrayRef(words + 3 + rank, rank))
    view.strides.push_back(stride * parameter.elementBytes);

  if (call.release(block))
    returned.emplace_back(block, std::free);
  for (const Storage &storage : returned)
    if (storage.get() == block)
      owner.storage = storage;
  intptr_t shown = -1;
  if (!owner.storage && parameter.kind == MlirMaskMemRef)
    for (auto [index, argument] : llvm::enumerate(arguments))
      if (signature.arguments[index].kind == MlirMaskMemRef && !argument.copy &&
          mayOverlap(view, argument.given))
        shown = static_cast<intptr_t>(index);
  // A tensor is a value, and a global may not outlive its executable.
  if (!owner.storage && shown < 0)
    (void)copyInto(owner.storage, view, Parameter());
  owner.strides = view.strides;
  return {{view.data, static_cast<intptr_t>(rank), owner.sizes.data(),
           owner.strides.data()},
          shown,
          &owner};
}

LogicalResult Invocation::run(const MlirMaskArray *given,
                              MlirMaskResult *results) {
  for (size_t index : llvm::seq(signature.arguments.size()))
    if (failed(takeArgument(index, given[index])))
      return failure();
  for (auto [other, parameter] : llvm::enumerate(signature.arguments))
    if (parameter.isWritten)
      for (size_t index : llvm::seq(arguments.size()))
        if (failed(separate(index, other)))
          return failure();

  SmallVector<int64_t, 48> in, out;
  for (auto [argument, parameter] :
       llvm::zip_equal(arguments, signature.arguments))
    appendWords(in, argument.passed, parameter);
  for (const Parameter &parameter : signature.results)
    out.append(parameter.getNumWords(), 0);
  call.run([&] { function.entry(in.data(), out.data()); });
  if (call.status != MlirMaskSuccess) {
    call.freeAll();
    return failure();
  }

  for (auto [argument, parameter] :
       llvm::zip_equal(arguments, signature.arguments))
    if (argument.copy && parameter.isWritten)
      copyElements(argument.passed, argument.given);
  const int64_t *words = out.data();
  for (auto [index, parameter] : llvm::enumerate(signature.results)) {
    results[index] = takeResult(parameter, words, *new Owner);
    words += parameter.getNumWords();
  }
  if (call.status == MlirMaskSuccess)
    return success();
  for (MlirMaskResult &result :
       MutableArrayRef(results, signature.results.size()))
    mlirMaskResultFree(result.owner);
  return failure();
}

MlirMaskStatus mlirMaskFunctionCall(MlirMaskFunction function,
                                    const MlirMaskArray *arguments,
                                    MlirMaskResult *results,
                                    MlirStringCallback onError,
                                    void *userData) {
  Invocation invocation(*static_cast<const Function *>(function.ptr));
  if (failed(invocation.run(arguments, results)))
    onError(wrap(StringRef(invocation.call.message)), userData);
  return invocation.call.status;
}

void mlirMaskResultFree(void *owner) { delete static_cast<Owner *>(owner); }
