#include "Print.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::mask;

namespace {
struct Printer {
  void printText(StringRef text) {
    if (!forGPU) {
      vector::PrintOp::create(b, text);
      return;
    }
    SmallVector<StringRef> parts;
    text.split(parts, '%');
    gpu::PrintfOp::create(b, llvm::join(parts, "%%"), ValueRange());
  }

  void printNumber(Value number) {
    bool isFloat = isa<FloatType>(number.getType());
    number = convertScalarToDtype(
        b, b.getLoc(), number, isFloat ? Type(b.getF64Type()) : b.getI64Type(),
        /*isUnsignedCast=*/number.getType().isInteger(1));
    if (forGPU)
      gpu::PrintfOp::create(b, isFloat ? "%g" : "%lld", number);
    else
      vector::PrintOp::create(b, number,
                              vector::PrintPunctuation::NoPunctuation);
  }

  /// Prints the part whose leading indices are `lane`.
  void printPart(SmallVector<Value> lane) {
    if (lane.size() == extents.size())
      return printNumber(memref::LoadOp::create(b, memref, lane));
    printText("[");
    Value zero = arith::ConstantIndexOp::create(b, 0);
    auto loop = scf::ForOp::create(b, zero, extents[lane.size()],
                                   arith::ConstantIndexOp::create(b, 1));
    b.setInsertionPointToStart(loop.getBody());
    lane.push_back(loop.getInductionVar());
    auto ifLater =
        scf::IfOp::create(b, arith::CmpIOp::create(b, arith::CmpIPredicate::ne,
                                                   lane.back(), zero));
    b.setInsertionPointToStart(ifLater.thenBlock());
    printText(", ");
    b.setInsertionPointAfter(ifLater);
    printPart(lane);
    b.setInsertionPointAfter(loop);
    printText("]");
  }

  ImplicitLocOpBuilder &b;
  Value memref;
  ValueRange extents;
  bool forGPU;
};
} // namespace

void mask::emitPrint(ImplicitLocOpBuilder &b, StringRef label, Value memref,
                     ValueRange extents, bool forGPU) {
  Printer printer{b, memref, extents, forGPU};
  printer.printText((label + ": ").str());
  printer.printPart({});
  printer.printText("\n");
}
