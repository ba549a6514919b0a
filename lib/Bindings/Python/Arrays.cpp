#include "Arrays.h"

#include "Compiler.h"
#include "DLPack.h"

#define NPY_NO_DEPRECATED_API NPY_1_7_API_VERSION
#include <numpy/arrayobject.h>

#include <algorithm>
#include <array>
#include <cstring>

namespace nb = nanobind;
using namespace mlir::mask::python;
using Code = nb::dlpack::dtype_code;

static_assert(std::is_same_v<npy_intp, int64_t>);

void mlir::mask::python::importNumPy() {
  if (_import_array() < 0)
    throw nb::python_error();
}

static PyArray_Descr *getDescr(const Slot &slot) {
  return reinterpret_cast<PyArray_Descr *>(slot.dtype.ptr());
}

static Code getCode(const Slot &slot) {
  return static_cast<Code>(slot.packed.code);
}

static Slot createSlot(MlirMaskParameter type) {
  nb::str element(type.element.data, type.element.length);
  nb::object row =
      nb::module_::import_("mask_mlir._elements").attr("describe")(element);
  return {type,
          row[0],
          {nb::cast<uint8_t>(row[1]),
           static_cast<uint8_t>(8 * type.elementBytes), 1},
          nb::cast<bool>(row[2])};
}

Function::Function(nb::object executable, MlirMaskFunction function)
    : function(function), executable(std::move(executable)) {
  for (intptr_t i = 0; i < mlirMaskFunctionGetNumArguments(function); ++i)
    arguments.push_back(createSlot(mlirMaskFunctionGetArgument(function, i)));
  for (intptr_t i = 0; i < mlirMaskFunctionGetNumResults(function); ++i)
    results.push_back(createSlot(mlirMaskFunctionGetResult(function, i)));
}

static nb::str getName(MlirMaskFunction function) {
  MlirStringRef name = mlirMaskFunctionGetName(function);
  return nb::str(name.data, name.length);
}

namespace {
/// Reads one argument, and keeps its memory alive for the call.
class Reader {
public:
  Reader(MlirMaskFunction function, size_t index, const Slot &slot)
      : function(function), index(index), slot(slot) {}

  MlirMaskArray read(nb::handle value);

private:
  template <typename... Values>
  [[noreturn]] void refuse(PyObject *error, const char *format,
                           Values &&...values) const {
    nb::str message = nb::str("argument {} of @{} {}")
                          .format(index, getName(function),
                                  nb::str(format).format(values...));
    PyErr_SetObject(error, message.ptr());
    throw nb::python_error();
  }
  [[noreturn]] void refuseKind(const char *expected, nb::handle value) const {
    PyErr_Clear();
    refuse(PyExc_TypeError, "must be {} of {}, but is a {}", expected,
           slot.dtype, nb::inst_name(value));
  }
  [[noreturn]] void refuseElements(nb::handle found) const {
    refuse(PyExc_TypeError, "must have elements of {}, but has {}", slot.dtype,
           found);
  }
  [[noreturn]] void refuseReadOnly() const {
    refuse(PyExc_ValueError, "is a memref, but the array is read-only");
  }

  MlirMaskArray readNumPy(PyArrayObject *array);
  MlirMaskArray readDLPack(nb::handle value);
  void readInteger(nb::handle value);
  void readNumber(nb::handle value);

  MlirMaskFunction function;
  size_t index;
  const Slot &slot;
  Borrowed borrowed;
  /// The sizes, then the strides. Another thread may reshape the array.
  std::vector<int64_t> shape;
  std::array<int64_t, 2> scalar = {};
};
} // namespace

MlirMaskArray Reader::readNumPy(PyArrayObject *array) {
  PyArray_Descr *type = PyArray_DESCR(array);
  bool isOtherSign = slot.isSignless && PyArray_ISINTEGER(array) &&
                     PyArray_ISNOTSWAPPED(array) &&
                     PyArray_ITEMSIZE(array) == slot.type.elementBytes;
  if (type != getDescr(slot) && !isOtherSign &&
      !PyArray_EquivTypes(type, getDescr(slot)))
    refuseElements(reinterpret_cast<PyObject *>(type));
  if (slot.type.kind == MlirMaskMemRef && !PyArray_ISWRITEABLE(array))
    refuseReadOnly();
  int rank = PyArray_NDIM(array);
  shape.resize(2 * static_cast<size_t>(rank));
  std::copy_n(PyArray_DIMS(array), rank, shape.data());
  std::copy_n(PyArray_STRIDES(array), rank, shape.data() + rank);
  return {PyArray_DATA(array), rank, shape.data(), shape.data() + rank};
}

MlirMaskArray Reader::readDLPack(nb::handle value) {
  try {
    borrowed = borrowByDLPack(value);
  } catch (nb::python_error &error) {
    if (!error.matches(PyExc_Exception))
      throw;
    // PyTorch goes on with its own stack.
    refuse(PyExc_TypeError, "cannot be shared: {}",
           nb::str(error.value()).attr("partition")("\n")[0]);
  } catch (std::exception &error) {
    refuse(PyExc_TypeError, "cannot be shared: {}", error.what());
  }
  const nb::dlpack::dltensor &tensor = *borrowed.tensor;
  if (tensor.device.device_type != nb::device::cpu::value &&
      tensor.device.device_type != nb::device::cuda_host::value)
    refuse(PyExc_ValueError, "must be in the CPU's memory");
  nb::dlpack::dtype type = tensor.dtype;
  if (slot.isSignless && static_cast<Code>(type.code) == Code::UInt)
    type.code = slot.packed.code;
  if (type != slot.packed)
    refuseElements(nb::getattr(value, "dtype", nb::str("others")));
  if (slot.type.kind == MlirMaskMemRef && !borrowed.isWritable)
    refuseReadOnly();

  intptr_t rank = tensor.ndim;
  shape.resize(2 * rank);
  int64_t dense = 1;
  for (intptr_t dim = rank - 1; dim >= 0; --dim) {
    shape[dim] = tensor.shape[dim];
    shape[rank + dim] =
        (tensor.strides ? tensor.strides[dim] : dense) * slot.type.elementBytes;
    dense *= tensor.shape[dim];
  }
  // A tensor that only traces has sizes, but no memory.
  if (!tensor.data && dense != 0)
    refuse(PyExc_ValueError, "has no elements in memory");
  return {static_cast<char *>(tensor.data) + tensor.byte_offset, rank,
          shape.data(), shape.data() + rank};
}

void Reader::readInteger(nb::handle value) {
  auto integer = nb::steal(PyArray_IsScalar(value.ptr(), Bool)
                               ? PyNumber_Long(value.ptr())
                               : PyNumber_Index(value.ptr()));
  if (!integer.is_valid())
    refuseKind("a number", value);
  int bits = getCode(slot) == Code::Bool ? 1 : slot.packed.bits;
  bool isSigned = getCode(slot) == Code::Int;
  uint64_t most = ~uint64_t{0} >> (64 - bits + (isSigned && !slot.isSignless));
  int64_t least = isSigned ? INT64_MIN >> (64 - bits) : 0;
  int64_t asSigned = 0;
  uint64_t asUnsigned = 0;
  if (nb::try_cast(integer, asSigned) && asSigned < 0
          ? asSigned < least
          : !nb::try_cast(integer, asUnsigned) || asUnsigned > most)
    refuse(PyExc_ValueError, "must be from {} to {}, but is {}", least, most,
           integer);
  // The low bytes come first on each machine that Mask compiles for.
  scalar[0] = asSigned < 0 ? asSigned : static_cast<int64_t>(asUnsigned);
}

void Reader::readNumber(nb::handle value) {
  Code code = getCode(slot);
  if (code == Code::Int || code == Code::UInt || code == Code::Bool)
    return readInteger(value);
  Py_complex number = PyComplex_AsCComplex(value.ptr());
  if (PyErr_Occurred() || (code != Code::Complex && number.imag != 0))
    refuseKind("a number", value);
  std::array<double, 2> wide{number.real, number.imag};
  std::array<float, 2> narrow{static_cast<float>(number.real),
                              static_cast<float>(number.imag)};
  int partBits = slot.packed.bits / (code == Code::Complex ? 2 : 1);
  if (partBits == 64) {
    std::memcpy(scalar.data(), wide.data(), sizeof wide);
  } else if (partBits == 32) {
    std::memcpy(scalar.data(), narrow.data(), sizeof narrow);
  } else {
    nb::object rounded = slot.dtype.attr("type")(number.real);
    auto bytes = nb::borrow<nb::bytes>(rounded.attr("tobytes")());
    std::memcpy(scalar.data(), bytes.data(), bytes.size());
  }
}

MlirMaskArray Reader::read(nb::handle value) {
  if (slot.type.kind != MlirMaskScalar) {
    if (PyArray_Check(value.ptr()))
      return readNumPy(reinterpret_cast<PyArrayObject *>(value.ptr()));
    if (!PyArray_IsScalar(value.ptr(), Generic) &&
        nb::hasattr(value, "__dlpack__"))
      return readDLPack(value);
    if (slot.type.kind == MlirMaskMemRef || slot.type.rank != 0)
      refuseKind("an array", value);
  }
  readNumber(value);
  return {scalar.data(), 0, nullptr, nullptr};
}

static void freeResult(PyObject *capsule) {
  mlirMaskResultFree(PyCapsule_GetPointer(capsule, nullptr));
}

/// `base` keeps the memory of `array` alive.
static nb::object toPython(const MlirMaskArray &array, const Slot &slot,
                           nb::object base) {
  auto result = nb::steal(PyArray_NewFromDescr(
      &PyArray_Type,
      reinterpret_cast<PyArray_Descr *>(slot.dtype.inc_ref().ptr()),
      static_cast<int>(array.rank), array.sizes, array.strides, array.data,
      NPY_ARRAY_WRITEABLE, nullptr));
  auto *view = reinterpret_cast<PyArrayObject *>(result.ptr());
  if (view && slot.type.kind == MlirMaskScalar)
    result = nb::steal(PyArray_GETITEM(view, PyArray_BYTES(view)));
  else if (view && PyArray_SetBaseObject(view, base.release().ptr()) < 0)
    result.reset();
  if (!result.is_valid())
    throw nb::python_error();
  return result;
}

[[noreturn]] static void raiseFailure(MlirMaskStatus status,
                                      const std::string &bytes) {
  auto message = nb::steal<nb::str>(PyUnicode_DecodeUTF8(
      bytes.data(), static_cast<Py_ssize_t>(bytes.size()), "replace"));
  if (status == MlirMaskFailedAssertion)
    throw CallError(message.c_str());
  PyErr_SetObject(status == MlirMaskOutOfMemory ? PyExc_MemoryError
                                                : PyExc_ValueError,
                  message.ptr());
  throw nb::python_error();
}

nb::object Function::call(const nb::args &given) const {
  if (given.size() != arguments.size())
    throw nb::type_error(
        nb::str("@{} takes {} arguments, but got {}")
            .format(getName(function), arguments.size(), given.size())
            .c_str());
  // The arrays point into the readers, which must not move.
  std::vector<Reader> readers;
  readers.reserve(arguments.size());
  std::vector<MlirMaskArray> arrays(arguments.size());
  for (size_t i = 0; i < arguments.size(); ++i)
    arrays[i] = readers.emplace_back(function, i, arguments[i]).read(given[i]);

  std::vector<MlirMaskResult> returned(results.size());
  std::string message;
  MlirMaskStatus status = [&] {
    nb::gil_scoped_release released;
    return mlirMaskFunctionCall(function, arrays.data(), returned.data(),
                                appendText, &message);
  }();
  if (status != MlirMaskSuccess)
    raiseFailure(status, message);
  if (results.empty())
    return nb::none();

  // Each result has an owner before anything can throw.
  std::vector<nb::object> owners;
  owners.reserve(results.size());
  for (MlirMaskResult &result : returned)
    owners.push_back(
        nb::steal(PyCapsule_New(result.owner, nullptr, freeResult)));
  auto convert = [&](size_t i) {
    intptr_t shown = returned[i].argument;
    return toPython(returned[i].array, results[i],
                    shown < 0 ? owners[i] : nb::borrow(given[shown]));
  };
  if (results.size() == 1)
    return convert(0);
  nb::list values;
  for (size_t i = 0; i < results.size(); ++i)
    values.append(convert(i));
  return nb::tuple(values);
}
