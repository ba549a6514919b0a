#include "DLPack.h"

namespace nb = nanobind;
using namespace mlir::mask;

namespace {
/// DLManagedTensorVersioned.
struct Managed {
  uint32_t major, minor;
  void *context;
  void (*deleter)(Managed *);
  uint64_t flags;
  nb::dlpack::dltensor tensor;
};

/// The start of DLPackExchangeAPI.
struct Exchange {
  uint32_t major, minor;
  void *previous, *allocate;
  int (*manage)(void *array, Managed **);
};
} // namespace

static python::Borrowed borrow(const Managed &managed, nb::object owner) {
  constexpr uint64_t kReadOnly = 1, kCopied = 2;
  if (managed.major != 1)
    throw nb::buffer_error("its version of DLPack is not 1");
  return {&managed.tensor, !(managed.flags & (kReadOnly | kCopied)),
          std::move(owner)};
}

static void deleteManaged(void *opaque) noexcept {
  auto *managed = static_cast<Managed *>(opaque);
  if (managed->deleter)
    managed->deleter(managed);
}

/// A view of PyTorch's may stand for the conjugates or the negatives of what
/// its memory holds, which DLPack cannot say.
static bool isLazy(nb::handle array, const nb::dlpack::dltensor &tensor) {
  auto asks = [&](const char *question) {
    nb::object method = nb::getattr(array, question, nb::none());
    return !method.is_none() && nb::bool_(method());
  };
  return asks("is_neg") ||
         (static_cast<nb::dlpack::dtype_code>(tensor.dtype.code) ==
              nb::dlpack::dtype_code::Complex &&
          asks("is_conj"));
}

python::Borrowed python::borrowByDLPack(nb::handle array) {
  // PyTorch's `__dlpack__` is written in Python, and takes microseconds.
  nb::object table =
      nb::getattr(array.type(), "__dlpack_c_exchange_api__", nb::none());
  if (PyCapsule_IsValid(table.ptr(), "dlpack_exchange_api")) {
    const auto *exchange =
        static_cast<Exchange *>(nb::borrow<nb::capsule>(table).data());
    if (exchange->major == 1) {
      Managed *managed = nullptr;
      if (exchange->manage(array.ptr(), &managed) != 0)
        throw nb::python_error();
      Borrowed result = borrow(*managed, nb::capsule(managed, deleteManaged));
      if (isLazy(array, managed->tensor))
        throw nb::buffer_error("call resolve_neg() or resolve_conj() first");
      return result;
    }
  }

  // A capsule that keeps its name frees its tensor itself.
  auto capsule = nb::cast<nb::capsule>(
      nb::module_::import_("mask_mlir._elements").attr("share")(array));
  if (PyCapsule_IsValid(capsule.ptr(), "dltensor_versioned"))
    return borrow(*static_cast<Managed *>(capsule.data()), capsule);
  // Without a version, it cannot say whether it may be written.
  return {static_cast<nb::dlpack::dltensor *>(capsule.data("dltensor")),
          /*isWritable=*/false, capsule};
}
