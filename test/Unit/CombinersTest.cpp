#include "Mask/IR/Combiners.h"

#include "Mask/IR/MaskOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Parser/Parser.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/ScopedPrinter.h"
#include "gtest/gtest.h"

using namespace mlir;
using namespace mlir::mask;

namespace {

class CombinersTest : public testing::Test {
protected:
  CombinersTest() { context.loadDialect<MaskDialect, func::FuncDialect>(); }

  /// A reduction whose region computes %new from %e and %acc by `body`.
  ReduceOp parse(StringRef type, StringRef body, StringRef flags = "") {
    std::string text = llvm::formatv(
        R"(func.func @f(%t: !mask.tile<4x{0}>, %v: {0}) {{
             %r = mask.reduce %t into %v over [0] {2} : !mask.tile<4x{0}>
                 (%e: {0}, %acc: {0}) {{
               {1} : {0}
               mask.yield %new : {0}
             }
             return
           })",
        type, body, flags);
    module = parseSourceString<ModuleOp>(text, &context);
    return *(*module->getOps<func::FuncOp>().begin())
                .getOps<ReduceOp>()
                .begin();
  }

  std::string neutral(StringRef type, StringRef name, StringRef flags = "") {
    ReduceOp op = parse(
        type,
        llvm::formatv("%new = arith.{0} %acc, %e {1}", name, flags).str());
    std::optional<TypedAttr> value = getNeutralValue(&op.getBody()->front());
    return value ? llvm::to_string(*value) : "none";
  }

  MLIRContext context;
  OwningOpRef<ModuleOp> module;
};

TEST_F(CombinersTest, NeutralIntegers) {
  EXPECT_EQ(neutral("i8", "addi"), "0 : i8");
  EXPECT_EQ(neutral("i8", "muli"), "1 : i8");
  EXPECT_EQ(neutral("i8", "andi"), "-1 : i8");
  EXPECT_EQ(neutral("i8", "minui"), "-1 : i8");
  EXPECT_EQ(neutral("i8", "maxsi"), "-128 : i8");
  EXPECT_EQ(neutral("index", "minsi"), "9223372036854775807 : index");
  EXPECT_EQ(neutral("i8", "subi"), "none");
}

TEST_F(CombinersTest, NeutralFloats) {
  EXPECT_EQ(neutral("f32", "addf"), "-0.000000e+00 : f32");
  EXPECT_EQ(neutral("f32", "maximumf"), "0xFF800000 : f32");
  EXPECT_EQ(neutral("f32", "minnumf"), "0x7FC00000 : f32");
}

TEST_F(CombinersTest, NeutralFloatsRespectFlags) {
  EXPECT_EQ(neutral("f32", "minnumf", "fastmath<nnan>"), "0x7F800000 : f32");
  EXPECT_EQ(neutral("f16", "maxnumf", "fastmath<fast>"), "-6.550400e+04 : f16");
  EXPECT_EQ(neutral("f16", "minimumf", "fastmath<ninf>"), "6.550400e+04 : f16");
}

TEST_F(CombinersTest, OnlyAKnownOrVouchedCombinerIsReorderable) {
  StringRef add = "%new = arith.addf %e, %acc";
  StringRef squares =
      "%square = arith.mulf %e, %e : f32 %new = arith.addf %acc, %square";
  EXPECT_TRUE(parse("f32", add).isReorderable());
  EXPECT_FALSE(parse("f32", add, "ordered").isReorderable());
  EXPECT_FALSE(parse("f32", "%new = arith.addf %acc, %acc").isReorderable());
  EXPECT_FALSE(parse("f32", squares).isReorderable());
  EXPECT_NE(matchCombiner(*parse("f32", squares).getBody(), 1, 0), nullptr);
  EXPECT_TRUE(parse("f32", squares, "associative").isReorderable());
}

} // namespace
