#include "Mask/Target/Target.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/MLIRContext.h"

#include <gtest/gtest.h>

using namespace mlir;
using namespace mlir::mask;

namespace {
class TargetTest : public testing::Test {
protected:
  Target get(const TargetSpec &spec) {
    return Target::get(spec, [&] { return emitError(b.getUnknownLoc()); })
        .value_or(Target());
  }

  static VectorType fill(const Target &target, Type element) {
    return VectorType::get(target.getLanes(element), element);
  }

  MLIRContext context;
  Builder b{&context};
};
} // namespace

TEST_F(TargetTest, RegistersFollowTheCPU) {
  Target avx2 = get({"x86_64", "znver3", ""});
  EXPECT_EQ(avx2.getNumVectorRegisters(), 16);
  EXPECT_EQ(avx2.getLanes(b.getF32Type()), 8);
  EXPECT_EQ(avx2.getLanes(b.getI1Type()), 32);
  EXPECT_EQ(avx2.getLanes(b.getIndexType()), 4);
  EXPECT_EQ(get({"x86_64", "znver5", ""}).getNumVectorRegisters(), 32);
  EXPECT_EQ(get({"aarch64", "", ""}).getNumVectorRegisters(), 32);
  EXPECT_EQ(get({"riscv64", "", "+v"}).getNumVectorRegisters(), 32);
  EXPECT_TRUE(avx2.hasFusedMultiplyAdd());
  EXPECT_FALSE(get({"x86_64", "", ""}).hasFusedMultiplyAdd());
}

TEST_F(TargetTest, MaskedLoadsAreNativeWhereTheHardwareHasThem) {
  auto isNative = [&](const TargetSpec &spec, Type element) {
    Target target = get(spec);
    return target.isNative(AccessKind::MaskedLoad, fill(target, element));
  };
  EXPECT_TRUE(isNative({"x86_64", "x86-64-v3", ""}, b.getF32Type()));
  EXPECT_FALSE(isNative({"x86_64", "x86-64-v3", ""}, b.getI8Type()));
  EXPECT_TRUE(isNative({"x86_64", "x86-64-v4", ""}, b.getI8Type()));
  EXPECT_FALSE(isNative({"aarch64", "", ""}, b.getF32Type()));
  EXPECT_TRUE(
      get({"aarch64", "", "+sve"})
          .isNative(AccessKind::MaskedLoad, VectorType::get(4, b.getI8Type())));
  for (int64_t bits : {128, 256}) {
    EXPECT_TRUE(isNative({"aarch64", "", "+sve", bits}, b.getI8Type()));
    EXPECT_TRUE(isNative({"riscv64", "", "+v", bits}, b.getI8Type()));
  }
}

TEST_F(TargetTest, CostsAreInLoadsOfOneRegister) {
  for (const TargetSpec &spec : {TargetSpec{"x86_64", "znver5", ""},
                                 TargetSpec{"aarch64", "", "+sve", 256},
                                 TargetSpec{"riscv64", "", "+v", 256}}) {
    Target target = get(spec);
    VectorType type = fill(target, b.getF32Type());
    EXPECT_EQ(target.getCost(AccessKind::Load, type), 1) << spec.triple;
    EXPECT_LE(target.getCost(AccessKind::MaskedStore, type), 2) << spec.triple;
    EXPECT_GT(target.getCost(AccessKind::Scatter, type), 2) << spec.triple;
  }
}

TEST_F(TargetTest, MeasurementsCorrectLLVM) {
  Target zen3 = get({"x86_64", "znver3", ""});
  VectorType type = fill(zen3, b.getF32Type());
  EXPECT_EQ(zen3.getCost(AccessKind::MaskedStore, type), 18);
  EXPECT_EQ(zen3.getCacheBytes(1), 32 << 10);
  EXPECT_EQ(zen3.getCacheBytes(2), 512 << 10);
  EXPECT_LT(
      get({"x86_64", "skylake", ""}).getCost(AccessKind::MaskedStore, type),
      18);
}
