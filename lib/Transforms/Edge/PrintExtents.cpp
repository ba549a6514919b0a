// Prints the extent analysis, so that lit can test it alone.

#include "Mask/Analysis/Extents.h"
#include "Mask/IR/MaskOps.h"
#include "Mask/Transforms/Passes.h"
#include "mlir/IR/AsmState.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

namespace mlir::mask {
#define GEN_PASS_DEF_PRINTEXTENTSPASS
#include "Mask/Transforms/Passes.h.inc"
} // namespace mlir::mask

using namespace mlir;
using namespace mlir::mask;

static void printExtent(raw_ostream &os, AsmState &names, const Extent &extent,
                        int64_t capacity) {
  IndexRange range = extent.getRange();
  if (range.isConstant()) {
    os << (range.min == capacity ? "full" : std::to_string(range.min));
    return;
  }
  os << "min(" << extent.bound;
  for (const Extent::Term &term : extent.terms) {
    term.value.printAsOperand(os << ", ", names);
    if (!term.isIndex())
      os << '[' << term.dim << ']';
  }
  os << ") in " << range.min << ".." << range.max;
}

namespace {
struct PrintExtents : mask::impl::PrintExtentsPassBase<PrintExtents> {
  void runOnOperation() override {
    raw_ostream &os = llvm::errs();
    ExtentAnalysis analysis(getOperation());
    AsmState names(getOperation());
    auto print = [&](Value value) {
      auto type = dyn_cast<TileType>(value.getType());
      if (!type)
        return;
      value.printAsOperand(os, names);
      os << ": [";
      llvm::ListSeparator comma;
      for (auto [extent, capacity] :
           llvm::zip(analysis.getExtents(value), type.getShape()))
        printExtent(os << comma, names, extent, capacity);
      os << "]\n";
    };
    getOperation().walk<WalkOrder::PreOrder>([&](Operation *op) {
      if (auto function = dyn_cast<FunctionOpInterface>(op))
        os << "extents of @" << function.getName() << '\n';
      llvm::for_each(op->getResults(), print);
      for (Region &region : op->getRegions())
        for (Block &block : region)
          llvm::for_each(block.getArguments(), print);
    });
    markAllAnalysesPreserved();
  }
};
} // namespace
