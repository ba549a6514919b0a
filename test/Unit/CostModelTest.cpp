#include "Mask/Mask.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Parser/Parser.h"
#include "gtest/gtest.h"

using namespace mlir;

/// Only the padding strategies allocate storage.
static bool pads(mask::CostModel costModel) {
  DialectRegistry registry;
  mask::registerDialects(registry);
  MLIRContext context(registry);
  OwningOpRef<ModuleOp> module = parseSourceString<ModuleOp>(R"(
    func.func @negate(%x: memref<?xf32>) {
      linalg.negf ins(%x : memref<?xf32>) outs(%x : memref<?xf32>)
      return
    })",
                                                             &context);
  mask::CPUPipelineOptions options;
  options.costModel = std::move(costModel);
  PassManager pm(&context);
  mask::buildLowerToVectorPipeline(pm, options);
  EXPECT_TRUE(succeeded(pm.run(*module)));
  return module->walk([](memref::AllocaOp) { return WalkResult::interrupt(); })
      .wasInterrupted();
}

TEST(CostModel, AHostsCostsDecide) {
  EXPECT_FALSE(pads(nullptr));
  EXPECT_TRUE(pads([](Operation *, mask::Strategy strategy, double estimate) {
    return strategy == mask::Strategy::Pad ? 0 : estimate + 1;
  }));
}
