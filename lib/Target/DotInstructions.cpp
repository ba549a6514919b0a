// Some instructions are left out, since their results are not those of the
// program: `pmaddubsw` saturates, and Arm's `bfdot` and `bfmmla` round to odd.

#include "DotInstructions.h"

using namespace mlir;
using namespace mlir::mask;

using Dot = DotInstruction;

double Dot::getCost() const {
  auto instructions = static_cast<double>(intrinsics.size() + !accumulates);
  return instructions / static_cast<double>(depth);
}

InnerTileKind Dot::getKind(MLIRContext *context, const Target &target) const {
  int64_t columns = target.getVectorBits() / 32 / rows;
  if (factors == BFloat16)
    return FloatDotAttr::get(context, rows, columns, depth);
  return Int8DotAttr::get(context, rows, columns, depth);
}

bool Dot::takes(bool lhsUnsigned, bool rhsUnsigned) const {
  if (lhsUnsigned == rhsUnsigned)
    return factors == (lhsUnsigned ? Unsigned : Signed);
  // The operands of a matrix instruction cannot change places.
  return factors == Mixed && (lhsUnsigned || rows == 1);
}

static SmallVector<Dot> listForX86(const Target &target) {
  int64_t bits = target.getVectorBits();
  std::string width = "." + std::to_string(bits);
  auto hasAVX512 = [&](StringRef feature) {
    return target.hasFeature(feature) &&
           (bits == 512 || target.hasFeature("avx512vl"));
  };
  SmallVector<Dot> list;
  if (bits == 128 || target.hasFeature(bits == 256 ? "avx2" : "avx512bw")) {
    const char *intrinsic = bits == 128   ? "x86.sse2.pmadd.wd"
                            : bits == 256 ? "x86.avx2.pmadd.wd"
                                          : "x86.avx512.pmaddw.d.512";
    list.push_back({"pmaddwd", {intrinsic}, Dot::Signed, 16, 2});
    list.back().accumulates = false;
  }
  if (hasAVX512("avx512vnni") || (bits < 512 && target.hasFeature("avxvnni"))) {
    list.push_back(
        {"vpdpwssd", {"x86.avx512.vpdpwssd" + width}, Dot::Signed, 16, 2});
    list.push_back(
        {"vpdpbusd", {"x86.avx512.vpdpbusd" + width}, Dot::Mixed, 8, 4});
  }
  // On the cores that have AMX it is four micro-ops, and no faster than the two
  // multiply-adds that it replaces.
  if (hasAVX512("avx512bf16") && !target.hasFeature("amx-bf16")) {
    list.push_back({"vdpbf16ps",
                    {"x86.avx512bf16.dpbf16ps" + width},
                    Dot::BFloat16,
                    16,
                    2});
    list.back().flushes = true;
  }
  return list;
}

static SmallVector<Dot> listForArm(const Target &target) {
  bool isSVE = target.usesScalableVectors() || target.getVectorBits() > 128;
  SmallVector<Dot> list;
  auto add = [&](StringRef name, Dot::Factors factors, int64_t depth) -> Dot & {
    std::string intrinsic =
        ((isSVE ? "aarch64.sve." : "aarch64.neon.") + name).str();
    list.push_back({name, {intrinsic}, factors, 8, depth});
    list.back().isScalable = isSVE;
    return list.back();
  };
  if (isSVE || target.hasFeature("dotprod")) {
    add("sdot", Dot::Signed, 4);
    add("udot", Dot::Unsigned, 4);
  }
  if (target.hasFeature("i8mm"))
    add("usdot", Dot::Mixed, 4);
  // A row without a partner takes two of the instructions above.
  if (target.hasFeature("i8mm") && target.hasFeature("dotprod") && !isSVE) {
    add("smmla", Dot::Signed, 8).rows = 2;
    add("ummla", Dot::Unsigned, 8).rows = 2;
    add("usmmla", Dot::Mixed, 8).rows = 2;
  }
  // The two halves are as fast as `fmla`, and need no conversion before them.
  if (target.hasFeature("bf16")) {
    Dot &halves = add("bfmlal", Dot::BFloat16, 2);
    halves.factorBits = 16;
    std::string stem = halves.intrinsics[0];
    halves.intrinsics = {stem + "t", stem + "b"};
  }
  return list;
}

SmallVector<Dot> mask::getDotInstructions(const Target &target) {
  if (target.getTriple().isX86())
    return listForX86(target);
  return target.getTriple().isAArch64() ? listForArm(target)
                                        : SmallVector<Dot>();
}
