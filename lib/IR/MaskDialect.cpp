// The dialect itself: its interfaces, and its attributes on other ops.

#include "Mask/IR/MaskOps.h"

#include "Bytecode.h"
#include "Verification.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Transforms/InliningUtils.h"

using namespace mlir;
using namespace mlir::mask;

#include "Mask/IR/MaskDialect.cpp.inc"
#include "Mask/IR/MaskInterfaces.cpp.inc"

namespace {

struct Inliner : DialectInlinerInterface {
  using DialectInlinerInterface::DialectInlinerInterface;

  /// Every op means the same in the caller. A buffer that is allocated in the
  /// callee only lives longer there, as `memref.alloca` does.
  bool isLegalToInline(Operation *, Region *, bool, IRMapping &) const final {
    return true;
  }
};

} // namespace

void MaskDialect::initialize() {
  registerAttributes();
  registerTypes();
  addOperations<
#define GET_OP_LIST
#include "Mask/IR/MaskOps.cpp.inc"
      >();
  addInterfaces<Bytecode, Inliner>();
}

Operation *MaskDialect::materializeConstant(OpBuilder &builder, Attribute value,
                                            Type type, Location loc) {
  return arith::ConstantOp::materialize(builder, value, type, loc);
}

/// Starts a complaint about `attr` on `op`.
static InFlightDiagnostic expects(Operation *op, NamedAttribute attr) {
  return op->emitOpError("expects ") << attr.getName().getValue() << " ";
}

static LogicalResult verifyOnePerLoop(Operation *op, NamedAttribute attr,
                                      size_t count) {
  // The op is not verified yet, so it may lack what tells its loops.
  auto linalgOp = dyn_cast<linalg::LinalgOp>(op);
  if (!linalgOp)
    return expects(op, attr) << "to be a list only on a structured linalg op";
  if (failed(op->getName().verifyInvariants(op)))
    return failure();
  if (count != linalgOp.getNumLoops())
    return expects(op, attr)
           << "to have one entry for each of the " << linalgOp.getNumLoops()
           << " loops, but got " << count;
  return success();
}

static LogicalResult verifyStrategies(Operation *op, NamedAttribute attr) {
  Attribute value = attr.getValue();
  ArrayRef<Attribute> names = value;
  if (auto list = dyn_cast<ArrayAttr>(value)) {
    names = list.getValue();
    if (failed(verifyOnePerLoop(op, attr, names.size())))
      return failure();
  }
  for (Attribute name : names) {
    auto text = dyn_cast<StringAttr>(name);
    if (!text || !symbolizeStrategy(text))
      return expects(op, attr)
             << "to be one of " << listStrategies() << ", but got " << name;
  }
  return success();
}

static LogicalResult verifyUnit(Operation *op, NamedAttribute attr) {
  if (isa<UnitAttr>(attr.getValue()))
    return success();
  return expects(op, attr) << "to have no value, but got " << attr.getValue();
}

LogicalResult MaskDialect::verifyOperationAttribute(Operation *op,
                                                    NamedAttribute attr) {
  StringRef name = attr.getName();
  if (name == kStrategyAttr)
    return verifyStrategies(op, attr);
  if (name == kTileSizesAttr) {
    auto sizes = dyn_cast<DenseI64ArrayAttr>(attr.getValue());
    if (!sizes)
      return expects(op, attr)
             << "to be an array<i64>, but got " << attr.getValue();
    if (failed(verifyOnePerLoop(op, attr, sizes.size())))
      return failure();
    return verifyTileSizes([&] { return op->emitOpError(); }, sizes);
  }
  // The passes that read a schedule know which ones the op's body allows.
  if (name == "mask.schedule") {
    auto list = dyn_cast<ArrayAttr>(attr.getValue());
    if (!isa<linalg::LinalgOp>(op) || !list ||
        !llvm::all_of(list, llvm::IsaPred<DictionaryAttr>))
      return expects(op, attr)
             << "to be a list of dictionaries, on a structured linalg op";
    return success();
  }
  if (name == kAssociativeAttr || name == kOrderedAttr) {
    if (!isa_and_present<linalg::LinalgDialect>(op->getDialect()))
      return expects(op, attr) << "only on a linalg op";
    return verifyUnit(op, attr);
  }
  if (name == kIndependentAttr) {
    if (!isa<scf::ForOp>(op))
      return expects(op, attr) << "only on an scf.for";
    return verifyUnit(op, attr);
  }
  // One pass leaves these for another.
  if (name == "mask.non_positive" || name == "mask.temporary" ||
      name == "mask.rare" || name == "mask.shows_operands" ||
      name == "mask.constant" || name == "mask.constant_copy" ||
      name == "mask.parameter" || name == "mask.among_trips")
    return verifyUnit(op, attr);
  // Checking this needs LLVM's targets, so the passes that read it do.
  if (name == "mask.target")
    return success();
  return op->emitOpError("has the unknown attribute ") << name;
}

LogicalResult MaskDialect::verifyRegionArgAttribute(Operation *op, unsigned,
                                                    unsigned,
                                                    NamedAttribute attr) {
  if (attr.getName() != kDistinctAttr)
    return op->emitOpError("has the unknown argument attribute ")
           << attr.getName().getValue();
  return verifyUnit(op, attr);
}
