// LLVM only warns of a CPU or feature that it does not know, and aborts on
// some that it does, so every name is checked before LLVM sees it.

#include "Machine.h"

#include "Thresholds.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/RISCVISAInfo.h"
#include "llvm/TargetParser/RISCVTargetParser.h"
#include "llvm/TargetParser/X86TargetParser.h"

#include <mutex>

using namespace mlir;
using namespace mlir::mask;

using ErrorEmitter = function_ref<InFlightDiagnostic()>;
using Subtarget = std::unique_ptr<llvm::MCSubtargetInfo>;

constexpr int64_t kMinVectorBits = 128;

static const llvm::Target *findBackend(const llvm::Triple &triple) {
  static std::once_flag initialized;
  std::call_once(initialized, [] {
    llvm::InitializeAllTargetInfos();
    llvm::InitializeAllTargets();
    llvm::InitializeAllTargetMCs();
  });
  bool supported = llvm::is_contained(
      {llvm::Triple::x86_64, llvm::Triple::aarch64, llvm::Triple::riscv64},
      triple.getArch());
  bool hasKnownFormat = triple.isOSBinFormatELF() ||
                        triple.isOSBinFormatMachO() ||
                        triple.isOSBinFormatCOFF();
  if (!supported || !hasKnownFormat || triple.isX32() ||
      triple.getEnvironment() == llvm::Triple::GNUILP32)
    return nullptr;
  std::string unused;
  return llvm::TargetRegistry::lookupTarget(triple, unused);
}

static StringRef getBaselineCPU(const llvm::Triple &triple) {
  if (triple.isX86())
    return "x86-64";
  return triple.isRISCV() ? "generic-rv64" : "generic";
}

static bool isCPUOf(StringRef cpu, const llvm::MCSubtargetInfo &baseline) {
  const llvm::Triple &triple = baseline.getTargetTriple();
  // A backend's table also lists its 32-bit CPUs.
  if (triple.isX86() &&
      llvm::X86::parseArchX86(cpu, /*Only64Bit=*/true) == llvm::X86::CK_None)
    return false;
  if (triple.isRISCV() && !llvm::RISCV::parseCPU(cpu, /*IsRV64=*/true))
    return false;
  return baseline.isCPUStringValid(cpu);
}

static bool isFeatureOf(StringRef name, const llvm::MCSubtargetInfo &info) {
  return llvm::any_of(info.getAllProcessorFeatures(),
                      [&](const auto &known) { return name == known.Key; });
}

/// Turns on what the host has, and off what it lacks: a virtual machine can
/// hide features that its CPU's name implies.
static void applyHostFeatures(llvm::MCSubtargetInfo &info) {
  llvm::StringMap<bool> host = llvm::sys::getHostCPUFeatures();
  for (bool present : {true, false})
    for (const auto &feature : host)
      if (feature.second == present && isFeatureOf(feature.first(), info))
        info.ApplyFeatureFlag(((present ? "+" : "-") + feature.first()).str());
}

static LogicalResult applyFeatures(StringRef list, llvm::MCSubtargetInfo &info,
                                   ErrorEmitter emitError) {
  SmallVector<StringRef> flags;
  list.split(flags, ',', /*MaxSplit=*/-1, /*KeepEmpty=*/false);
  for (StringRef flag : flags) {
    if (!flag.starts_with("+") && !flag.starts_with("-"))
      return emitError() << "feature '" << flag
                         << "' must start with '+' or '-'";
    if (!isFeatureOf(flag.drop_front(), info))
      return emitError() << "unknown feature '" << flag << "' for triple '"
                         << info.getTargetTriple().str() << "'";
    info.ApplyFeatureFlag(flag);
  }
  return success();
}

/// Refuses features under which the 64-bit calling convention cannot be met.
static LogicalResult checkABI(const llvm::MCSubtargetInfo &info,
                              ErrorEmitter emitError) {
  const llvm::Triple &triple = info.getTargetTriple();
  SmallVector<StringRef> needed = {"+fp-armv8"};
  if (triple.isX86())
    needed = {"+64bit",      "+64bit-mode", "-32bit-mode",
              "-16bit-mode", "+sse2",       "-soft-float"};
  else if (triple.isRISCV())
    needed = {"+64bit", "-32bit", "-e"};
  for (StringRef flag : needed)
    if (!info.checkFeatures(flag))
      return emitError() << "triple '" << triple.str() << "' needs feature '"
                         << flag << "'";
  if (!triple.isRISCV())
    return success();
  std::vector<std::string> extensions;
  for (const auto &feature : info.getEnabledProcessorFeatures())
    if (llvm::RISCVISAInfo::isSupportedExtensionFeature(feature.Key))
      extensions.push_back(std::string("+") + feature.Key);
  if (auto isa = llvm::RISCVISAInfo::parseFeatures(64, extensions); !isa)
    return emitError() << "invalid features: " << toString(isa.takeError());
  return success();
}

/// The default width of a vector, and the greatest that may be asked for.
static std::pair<int64_t, int64_t>
getVectorWidths(const llvm::StringSet<> &features) {
  // LLVM prefers 256 bits on most AVX-512 CPUs, which suits code that is
  // mostly scalar. A kernel gains from the full width.
  if (features.contains("avx512f"))
    return {512, 512};
  if (features.contains("avx"))
    return {256, 256};
  if (!features.contains("sve") && !features.contains("v"))
    return {kMinVectorBits, kMinVectorBits};
  int64_t bits = kMaxScalableBits;
  while (bits > kMinVectorBits &&
         !features.contains("zvl" + std::to_string(bits) + "b"))
    bits /= 2;
  return {bits, kMaxScalableBits};
}

static std::string getFeatureDifference(const llvm::MCSubtargetInfo &info,
                                        const llvm::MCSubtargetInfo &base) {
  SmallVector<std::string> flags;
  for (const auto &feature : info.getAllProcessorFeatures())
    if (bool on = info.hasFeature(feature.Value);
        on != base.hasFeature(feature.Value))
      flags.push_back(std::string(on ? "+" : "-") + feature.Key);
  return llvm::join(flags, ",");
}

FailureOr<Machine> Machine::resolve(const TargetSpec &request,
                                    ErrorEmitter emitError) {
  llvm::Triple host(llvm::sys::getProcessTriple());
  llvm::Triple triple =
      request.triple.empty()
          ? host
          : llvm::Triple(llvm::Triple::normalize(request.triple));
  const llvm::Target *backend = findBackend(triple);
  if (!backend)
    return emitError() << "unsupported triple '" << request.triple
                       << "'; expected one for x86_64, aarch64 or riscv64 "
                          "with 64-bit pointers";
  auto createSubtarget = [&](StringRef cpu) {
    return Subtarget(backend->createMCSubtargetInfo(triple, cpu, ""));
  };

  StringRef baseline = getBaselineCPU(triple);
  StringRef cpu = request.cpu.empty() ? baseline : StringRef(request.cpu);
  bool native = cpu == "native";
  if (native && triple.getArch() != host.getArch())
    return emitError() << "CPU 'native' does not belong to triple '"
                       << triple.str() << "'";
  if (native)
    cpu = llvm::sys::getHostCPUName();
  if (!isCPUOf(cpu, *createSubtarget(baseline))) {
    if (!native)
      return emitError() << "unknown CPU '" << cpu << "' for triple '"
                         << triple.str() << "'";
    // A host that is newer than LLVM is described by its features alone.
    cpu = baseline;
  }

  Subtarget info = createSubtarget(cpu);
  if (native)
    applyHostFeatures(*info);
  // Linux on RISC-V assumes RV64GC, which LLVM's generic CPU does not have.
  std::string implied = cpu == "generic-rv64" ? "+m,+a,+f,+d,+c," : "";
  if (failed(applyFeatures(implied + request.features, *info, emitError)) ||
      failed(checkABI(*info, emitError)))
    return failure();
  // No CPU has VL without BW, and on one LLVM 22 cannot compare `f16` vectors.
  if (triple.isX86() && !info->checkFeatures("+avx512bw"))
    info->ApplyFeatureFlag("-avx512vl");

  Machine machine;
  for (const auto &feature : info->getEnabledProcessorFeatures())
    machine.features.insert(feature.Key);
  auto [usual, widest] = getVectorWidths(machine.features);
  bool isScalable = request.vectorBits == kScalableBits;
  if (isScalable && widest != kMaxScalableBits)
    return emitError() << "vector-bits=scalable needs SVE or RISC-V V, which "
                          "CPU '"
                       << cpu << "' of triple '" << triple.str()
                       << "' lacks with these features";
  int64_t bits = request.vectorBits && !isScalable ? request.vectorBits : usual;
  if (bits < kMinVectorBits || bits > widest || !llvm::isPowerOf2_64(bits))
    return emitError() << "vector-bits must be a power of two from "
                       << kMinVectorBits << " to " << widest << " on CPU '"
                       << cpu << "' with these features, but got " << bits;
  if (machine.features.contains("v"))
    info->ApplyFeatureFlag("+zvl" + std::to_string(bits) + "b");

  machine.spec = {triple.str(), cpu.str(),
                  getFeatureDifference(*info, *createSubtarget(cpu)),
                  isScalable ? kScalableBits : bits};
  machine.leastBits = bits;
  machine.llvmMachine.reset(backend->createTargetMachine(
      triple, cpu, machine.spec.features, {}, std::nullopt));
  return machine;
}
