#include "Mask/Mask.h"
#include "mlir/Pass/PassRegistry.h"
#include "gtest/gtest.h"

using namespace mlir;

TEST(Registration, PipelinesParseByName) {
  mask::registerPasses();
  for (StringRef pipeline :
       {"mask-lower-to-loops", "mask-lower-to-vector{strategy=peel}",
        "mask-lower-to-llvm{cpu=native}"}) {
    OpPassManager pm("builtin.module");
    EXPECT_TRUE(succeeded(parsePassPipeline(pipeline, pm))) << pipeline.str();
  }
}
