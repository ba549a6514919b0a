// Bufferization: an access to a tensor becomes the same access to its memref.
// Tiles are values, and stay as they are.

#include "Mask/IR/ExternalModels.h"

#include "Mask/IR/MaskOps.h"
#include "mlir/Dialect/Bufferization/IR/BufferizableOpInterface.h"
#include "mlir/Dialect/Bufferization/IR/DstBufferizableOpInterfaceImpl.h"

using namespace mlir;
using namespace mlir::bufferization;
using namespace mlir::mask;

namespace {

template <typename Op>
struct ReadModel : BufferizableOpInterface::ExternalModel<ReadModel<Op>, Op> {
  bool bufferizesToMemoryRead(Operation *, OpOperand &,
                              const bufferization::AnalysisState &) const {
    return true;
  }

  bool bufferizesToMemoryWrite(Operation *, OpOperand &,
                               const bufferization::AnalysisState &) const {
    return false;
  }

  AliasingValueList
  getAliasingValues(Operation *, OpOperand &,
                    const bufferization::AnalysisState &) const {
    return {};
  }

  LogicalResult bufferize(Operation *op, RewriterBase &rewriter,
                          const BufferizationOptions &options,
                          BufferizationState &state) const {
    OpOperand &source = cast<Op>(op).getSourceMutable();
    FailureOr<Value> memref = getBuffer(rewriter, source.get(), options, state);
    if (failed(memref))
      return failure();
    rewriter.modifyOpInPlace(op, [&] { source.set(*memref); });
    return success();
  }
};

/// The destination counts as read, since the elements not written survive.
template <typename Op>
struct WriteModel
    : DstBufferizableOpInterfaceExternalModel<WriteModel<Op>, Op> {
  LogicalResult bufferize(Operation *op, RewriterBase &rewriter,
                          const BufferizationOptions &options,
                          BufferizationState &state) const {
    auto write = cast<Op>(op);
    FailureOr<Value> memref =
        getBuffer(rewriter, write.getDest(), options, state);
    if (failed(memref))
      return failure();
    SmallVector<Value> operands(op->getOperands());
    operands[write.getDestMutable().getOperandNumber()] = *memref;
    Op::create(rewriter, op->getLoc(), TypeRange(), operands,
               write.getProperties(),
               llvm::to_vector(op->getDiscardableAttrs()));
    replaceOpWithBufferizedValues(rewriter, op, *memref);
    return success();
  }
};

struct HintModel
    : BufferizableOpInterface::ExternalModel<HintModel, TileHintOp> {
  bool bufferizesToMemoryRead(Operation *, OpOperand &,
                              const bufferization::AnalysisState &) const {
    return false;
  }

  bool bufferizesToMemoryWrite(Operation *, OpOperand &,
                               const bufferization::AnalysisState &) const {
    return false;
  }

  AliasingValueList
  getAliasingValues(Operation *op, OpOperand &,
                    const bufferization::AnalysisState &) const {
    return {{op->getResult(0), BufferRelation::Equivalent}};
  }

  LogicalResult bufferize(Operation *op, RewriterBase &rewriter,
                          const BufferizationOptions &options,
                          BufferizationState &state) const {
    FailureOr<Value> memref =
        getBuffer(rewriter, op->getOperand(0), options, state);
    if (failed(memref))
      return failure();
    replaceOpWithBufferizedValues(rewriter, op, *memref);
    return success();
  }
};

} // namespace

void mask::registerBufferizationModels(DialectRegistry &registry) {
  registry.addExtension(+[](MLIRContext *context, MaskDialect *) {
    LoadOp::attachInterface<ReadModel<LoadOp>>(*context);
    GatherOp::attachInterface<ReadModel<GatherOp>>(*context);
    StoreOp::attachInterface<WriteModel<StoreOp>>(*context);
    ScatterOp::attachInterface<WriteModel<ScatterOp>>(*context);
    TileHintOp::attachInterface<HintModel>(*context);
  });
}
