#include "Mask/IR/MaskDialect.h"
#include "Mask/Mask.h"
#include "Mask/Transforms/Passes.h"
#include "mlir/IR/BuiltinOps.h"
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

TEST(Registration, MissingInterfacesNameTheCallToMake) {
  MLIRContext context;
  context.loadDialect<mask::MaskDialect>();
  std::string message;
  ScopedDiagnosticHandler handler(
      &context, [&](Diagnostic &diagnostic) { message = diagnostic.str(); });
  OwningOpRef<ModuleOp> module = ModuleOp::create(UnknownLoc::get(&context));
  PassManager pm(&context);
  pm.addPass(mask::createBufferizePass());
  EXPECT_TRUE(failed(pm.run(*module)));
  EXPECT_TRUE(StringRef(message).contains("call mlir::mask::registerDialects"))
      << message;
}
