// Expects verified tile ops, whose callees are one block of scalar ops and are
// not recursive. Leaves their regions without calls, unless one would grow too
// large.

#include "Mask/IR/MaskOps.h"
#include "Mask/Transforms/Passes.h"
#include "Support/InlineBody.h"
#include "Support/TensorOps.h"
#include "Target/Thresholds.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::mask {
#define GEN_PASS_DEF_INLINEBODYCALLSPASS
#include "Mask/Transforms/Passes.h.inc"
} // namespace mlir::mask

using namespace mlir;
using namespace mlir::mask;

static void inlineCalls(Operation *op, SymbolTableCollection &symbols) {
  int64_t room = kMostInlinedOps;
  for (auto calls = collectOps<func::CallOp>(op); !calls.empty();
       calls = collectOps<func::CallOp>(op)) {
    for (func::CallOp call : calls) {
      auto callee = symbols.lookupNearestSymbolFrom<func::FuncOp>(
          call, call.getCalleeAttr());
      callee.walk([&](Operation *) { --room; });
      if (room < 0)
        return;
      IRRewriter rewriter(call);
      rewriter.replaceOp(
          call, inlineBody(rewriter, callee.front(), call.getOperands()));
    }
  }
}

namespace {
struct InlineBodyCalls : mask::impl::InlineBodyCallsPassBase<InlineBodyCalls> {
  void runOnOperation() override {
    SymbolTableCollection symbols;
    getOperation().walk([&](Operation *op) {
      if (isa<MapOp, ReduceOp, ScanOp>(op))
        inlineCalls(op, symbols);
    });
  }
};
} // namespace
