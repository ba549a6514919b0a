// Answers questions about a target from LLVM's TargetTransformInfo.

#include "Mask/Target/Target.h"

#include "Corrections.h"
#include "Machine.h"
#include "mlir/IR/Builders.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/Intrinsics.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/IR/Module.h"

#include <map>
#include <mutex>

using namespace mlir;
using namespace mlir::mask;

using TTI = llvm::TargetTransformInfo;

/// The bits that an element takes in memory.
static int64_t getStorageBits(Type element) {
  if (!element.isIntOrFloat())
    return 64;
  return llvm::PowerOf2Ceil(std::max(element.getIntOrFloatBitWidth(), 8U));
}

/// A function with the attributes that decide which vector types are legal.
static llvm::Function *createProbe(llvm::Module &module,
                                   const Machine &machine) {
  llvm::LLVMContext &context = module.getContext();
  module.setTargetTriple(machine.llvmMachine->getTargetTriple());
  module.setDataLayout(machine.llvmMachine->createDataLayout());
  auto *function = llvm::Function::Create(
      llvm::FunctionType::get(llvm::Type::getVoidTy(context), false),
      llvm::Function::ExternalLinkage, "probe", module);
  int64_t bits = machine.leastBits;
  function->addFnAttr("prefer-vector-width", std::to_string(bits));
  function->addFnAttr("min-legal-vector-width", std::to_string(bits));
  if (machine.features.contains("sve"))
    function->addFnAttr(
        llvm::Attribute::getWithVScaleRangeArgs(context, bits / 128, 16));
  return function;
}

struct Target::Impl {
  explicit Impl(Machine resolved)
      : machine(std::move(resolved)), module("probe", context),
        info(machine.llvmMachine->getTargetTransformInfo(
            *createProbe(module, machine))) {}

  /// The type that has the costs of `type`. Needs the lock.
  llvm::FixedVectorType *convert(VectorType type) const {
    Type element = type.getElementType();
    llvm::Type *scalar =
        llvm::Type::getIntNTy(context, getStorageBits(element));
    // A `bf16` is moved as an integer.
    if (isa<Float16Type, Float32Type, Float64Type>(element))
      scalar = llvm::Type::getFloatingPointTy(
          context, cast<FloatType>(element).getFloatSemantics());
    return llvm::FixedVectorType::get(scalar, type.getNumElements());
  }

  Machine machine;
  /// Guards `context`, in which a query makes types.
  mutable std::mutex mutex;
  mutable llvm::LLVMContext context;
  llvm::Module module;
  TTI info;
};

FailureOr<Target> Target::get(const TargetSpec &spec,
                              function_ref<InFlightDiagnostic()> emitError) {
  // Setting up a backend takes milliseconds, and depends on `spec` alone.
  static std::mutex mutex;
  static std::map<std::tuple<std::string, std::string, std::string, int64_t>,
                  Target>
      memo;
  std::scoped_lock lock(mutex);
  Target &target =
      memo[{spec.triple, spec.cpu, spec.features, spec.vectorBits}];
  if (!target.impl) {
    FailureOr<Machine> machine = Machine::resolve(spec, emitError);
    if (failed(machine))
      return failure();
    target.impl = std::make_shared<Impl>(std::move(*machine));
  }
  return target;
}

static LogicalResult parseField(NamedAttribute field, TargetSpec &spec) {
  if (field.getName() == "vector_bits") {
    spec.vectorBits = kScalableBits;
    if (auto word = dyn_cast<StringAttr>(field.getValue()))
      return success(word == "scalable");
    auto bits = dyn_cast<IntegerAttr>(field.getValue());
    if (!bits || !bits.getType().isSignlessInteger(64))
      return failure();
    spec.vectorBits = bits.getInt();
    return success();
  }
  std::string *slot = llvm::StringSwitch<std::string *>(field.getName())
                          .Case("triple", &spec.triple)
                          .Case("cpu", &spec.cpu)
                          .Case("features", &spec.features)
                          .Default(nullptr);
  auto text = dyn_cast<StringAttr>(field.getValue());
  if (!slot || !text)
    return failure();
  *slot = text.str();
  return success();
}

FailureOr<Target> Target::get(Operation *op) {
  while (!op->hasAttr(kTargetAttr) && op->getParentOp())
    op = op->getParentOp();
  auto emitError = [&] { return mlir::emitError(op->getLoc()); };
  TargetSpec spec;
  if (Attribute attr = op->getAttr(kTargetAttr)) {
    auto fields = dyn_cast<DictionaryAttr>(attr);
    if (!fields || llvm::any_of(fields, [&](NamedAttribute field) {
          return failed(parseField(field, spec));
        }))
      return emitError() << "'" << kTargetAttr
                         << "' must be a dictionary of the strings 'triple', "
                            "'cpu' and 'features' and the i64 'vector_bits', "
                            "which may also be \"scalable\", but got "
                         << attr;
  }
  return get(spec, emitError);
}

DictionaryAttr Target::getAttr(MLIRContext *context) const {
  Builder b(context);
  const TargetSpec &spec = getSpec();
  return b.getDictionaryAttr(
      {{"triple", b.getStringAttr(spec.triple)},
       {"cpu", b.getStringAttr(spec.cpu)},
       {"features", b.getStringAttr(spec.features)},
       {"vector_bits", usesScalableVectors()
                           ? Attribute(b.getStringAttr("scalable"))
                           : b.getI64IntegerAttr(spec.vectorBits)}});
}

const TargetSpec &Target::getSpec() const { return impl->machine.spec; }

const llvm::Triple &Target::getTriple() const {
  return impl->module.getTargetTriple();
}

std::string Target::getDataLayout() const {
  return impl->module.getDataLayoutStr();
}

bool Target::hasFeature(StringRef name) const {
  return impl->machine.features.contains(name);
}

bool Target::hasScalableVectors() const {
  return hasFeature("sve") || hasFeature("v");
}

bool Target::usesScalableVectors() const {
  return getSpec().vectorBits == kScalableBits;
}

int64_t Target::getBitsPerScale() const { return hasFeature("v") ? 64 : 128; }

int64_t Target::getVectorBits() const { return impl->machine.leastBits; }

int64_t Target::getNumVectorRegisters() const {
  // Without a vector unit, LLVM splits vectors over the scalar registers.
  constexpr unsigned kFewest = 8;
  unsigned kind = impl->info.getRegisterClassForType(/*Vector=*/true);
  return std::max(impl->info.getNumberOfRegisters(kind), kFewest);
}

int64_t Target::getLanes(Type element) const {
  return std::max<int64_t>(getVectorBits() / getStorageBits(element), 1);
}

int64_t Target::getCacheBytes(int level) const {
  if (std::optional<int64_t> bytes = getCorrectedCacheBytes(*this, level))
    return *bytes;
  if (level == 1)
    return impl->info.getCacheSize(TTI::CacheLevel::L1D).value_or(32 << 10);
  if (level == 2)
    return impl->info.getCacheSize(TTI::CacheLevel::L2D).value_or(512 << 10);
  return 4 << 20;
}

bool Target::hasFusedMultiplyAdd() const {
  return getTriple().isAArch64() || hasFeature("fma") || hasFeature("fma4") ||
         hasFeature("d");
}

bool Target::hasHalfArithmetic() const {
  return hasFeature("avx512fp16") || hasFeature("fullfp16") ||
         hasFeature("zvfh");
}

bool Target::hasIEEEMaximum() const {
  return getTriple().isAArch64() || hasFeature("avx10.2");
}

static llvm::Align getAlignment(VectorType type) {
  return llvm::Align(getStorageBits(type.getElementType()) / 8);
}

/// `--mask-prepare-for-llvm` widens a masked access to a whole SVE register.
static VectorType getAccessType(const Target &target, AccessKind kind,
                                VectorType type) {
  int64_t lanes = target.getLanes(type.getElementType());
  bool masked =
      kind == AccessKind::MaskedLoad || kind == AccessKind::MaskedStore;
  if (masked && target.hasFeature("sve") && type.getNumElements() < lanes)
    return VectorType::get(lanes, type.getElementType());
  return type;
}

bool Target::isNative(AccessKind kind, VectorType type) const {
  type = getAccessType(*this, kind, type);
  std::scoped_lock lock(impl->mutex);
  const TTI &info = impl->info;
  llvm::FixedVectorType *data = impl->convert(type);
  llvm::Align align = getAlignment(type);
  switch (kind) {
  case AccessKind::Load:
  case AccessKind::Store:
    return true;
  case AccessKind::MaskedLoad:
    return info.isLegalMaskedLoad(data, align, /*AddressSpace=*/0);
  case AccessKind::MaskedStore:
    return info.isLegalMaskedStore(data, align, /*AddressSpace=*/0);
  case AccessKind::Gather:
    return info.isLegalMaskedGather(data, align) &&
           !info.forceScalarizeMaskedGather(data, align);
  case AccessKind::Scatter:
    return info.isLegalMaskedScatter(data, align) &&
           !info.forceScalarizeMaskedScatter(data, align);
  }
  llvm_unreachable("unknown access kind");
}

double Target::getCost(AccessKind kind, VectorType type) const {
  type = getAccessType(*this, kind, type);
  int64_t lanes = type.getNumElements();
  int64_t registers = llvm::divideCeil(lanes, getLanes(type.getElementType()));
  if (isNative(kind, type))
    if (auto cost = getCorrectedCost(*this, kind, lanes, registers))
      return *cost;

  std::scoped_lock lock(impl->mutex);
  const TTI &info = impl->info;
  llvm::FixedVectorType *data = impl->convert(type);
  llvm::Align align = getAlignment(type);
  auto ofIntrinsic = [&](llvm::Intrinsic::ID id) {
    // A gather's cost reads the address space from its pointer.
    llvm::Value *pointer =
        llvm::PoisonValue::get(llvm::PointerType::get(impl->context, 0));
    return info.getMemIntrinsicInstrCost(
        {id, data, pointer, /*VariableMask=*/true, align},
        TTI::TCK_RecipThroughput);
  };
  llvm::InstructionCost cost;
  switch (kind) {
  case AccessKind::Load:
    cost = info.getMemoryOpCost(llvm::Instruction::Load, data, align, 0);
    break;
  case AccessKind::Store:
    cost = info.getMemoryOpCost(llvm::Instruction::Store, data, align, 0);
    break;
  case AccessKind::MaskedLoad:
    cost = ofIntrinsic(llvm::Intrinsic::masked_load);
    break;
  case AccessKind::MaskedStore:
    cost = ofIntrinsic(llvm::Intrinsic::masked_store);
    break;
  case AccessKind::Gather:
    cost = ofIntrinsic(llvm::Intrinsic::masked_gather);
    break;
  case AccessKind::Scatter:
    cost = ofIntrinsic(llvm::Intrinsic::masked_scatter);
    break;
  }
  // LLVM has no figure for some types that it expands to a test, a branch and
  // an access for each lane.
  return cost.isValid() ? static_cast<double>(cost.getValue())
                        : 2 * getLaneByLaneCost(type);
}

double Target::getLaneByLaneCost(VectorType type) const {
  // Each lane loads its index, and then its element into a vector.
  return 2.0 * static_cast<double>(type.getNumElements());
}
