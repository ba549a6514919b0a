// The reference for printing and asserting.

#include "Lanes.h"

#include "Support/Print.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"

using namespace mlir;
using namespace mlir::mask;
using namespace mlir::mask::reference;

static void lowerPrint(LaneBuilder &b, PrintOp op, Operands<PrintOp> in) {
  Tile tile = b.getTile(in.getSource());
  emitPrint(b, op.getLabel(), tile.data, tile.extents, /*forGPU=*/false);
  b.replaceWithValues({});
}

static void lowerAssert(LaneBuilder &b, AssertOp op, Operands<AssertOp> in) {
  Tile tile = b.getTile(in.getCondition());
  Value all = b.foldLanes(tile.extents, arith::ConstantIntOp::create(b, 1, 1),
                          [&](ValueRange lane, Value soFar) -> Value {
                            return arith::AndIOp::create(
                                b, soFar, b.read(tile.data, lane));
                          });
  cf::AssertOp::create(b, all, op.getMessage());
  b.replaceWithValues({});
}

void reference::addDebugLowerings(RewritePatternSet &patterns,
                                  const TypeConverter &converter) {
  addLowering(patterns, converter, lowerPrint);
  addLowering(patterns, converter, lowerAssert);
}
