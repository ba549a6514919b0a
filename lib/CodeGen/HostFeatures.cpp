#include "Mask/CodeGen/CodeGen.h"

#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/TargetParser/Host.h"

using namespace mlir;

/// Whether a compiler uses `feature` unasked. A CPU name also implies system
/// features, which virtual machines hide and no kernel needs.
static bool isUsedByCodeGen(StringRef feature) {
  static constexpr StringLiteral families[] = {
      "avx",    "sse",     "ssse", "fma",  "f16c",    "bmi",  "lzcnt",
      "popcnt", "movbe",   "gfni", "xop",  "tbm",     "egpr", "ndd",
      "sve",    "dotprod", "i8mm", "bf16", "fullfp16"};
  return any_of(families,
                [&](StringRef family) { return feature.starts_with(family); });
}

SmallVector<std::string>
mask::getUsedFeatures(const llvm::TargetMachine &machine) {
  SmallVector<std::string> features;
  for (const llvm::SubtargetFeatureKV &feature :
       machine.getMCSubtargetInfo()->getEnabledProcessorFeatures())
    if (isUsedByCodeGen(feature.Key))
      features.emplace_back(feature.Key);
  return features;
}

llvm::Error mask::checkHostCanRun(StringRef triple,
                                  ArrayRef<std::string> features) {
  llvm::Triple host(llvm::sys::getProcessTriple());
  llvm::Triple wanted(llvm::Triple::normalize(triple));
  if (!triple.empty() &&
      (wanted.getArch() != host.getArch() ||
       (!wanted.isOSUnknown() && wanted.getOS() != host.getOS())))
    return llvm::createStringError("this machine cannot execute code for " +
                                   triple + ": it is " + host.str());
  llvm::StringMap<bool> present = llvm::sys::getHostCPUFeatures();
  auto missing = llvm::filter_to_vector(features, [&](StringRef feature) {
    return present.contains(feature) && !present.lookup(feature);
  });
  if (missing.empty())
    return llvm::Error::success();
  return llvm::createStringError(
      "this machine cannot execute the code: it lacks " +
      llvm::join(missing, ", "));
}
