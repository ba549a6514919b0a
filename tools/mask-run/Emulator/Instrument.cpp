#include "Instrument.h"

#include "Costs.h"
#include "Instructions.h"
#include "Memory.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/DynamicLibrary.h"
#include "llvm/Support/NVPTXAddrSpace.h"

using namespace llvm;
using namespace mlir::mask::run;
using emulator::Behavior;
using emulator::Registers;
using emulator::Space;

static Value *getAddress(IRBuilder<> &b, const void *address) {
  return b.CreateIntToPtr(b.getInt64(reinterpret_cast<uint64_t>(address)),
                          b.getPtrTy());
}

/// Calls a function of this process.
template <typename Signature>
static Value *callHost(IRBuilder<> &b, Signature *function, Type *result,
                       ArrayRef<Value *> operands) {
  auto types = map_to_vector(operands, [](Value *v) { return v->getType(); });
  return b.CreateCall(FunctionType::get(result, types, /*isVarArg=*/false),
                      getAddress(b, reinterpret_cast<void *>(function)),
                      operands);
}

static Space getSpace(Value *pointer) {
  switch (pointer->getType()->getPointerAddressSpace()) {
  case NVPTXAS::ADDRESS_SPACE_GLOBAL:
    return Space::Global;
  case NVPTXAS::ADDRESS_SPACE_SHARED:
    return Space::Shared;
  default:
    return Space::Any;
  }
}

static char *performAccess(const void *site, uint64_t address, uint64_t size,
                           uint64_t alignment, bool isWrite, Space space) {
  emulator::countAccess(site, address, size);
  return emulator::translate(address, size, alignment, isWrite, space);
}

static void translateOperand(Use &use, Value *size, Align alignment,
                             bool isWrite) {
  IRBuilder<> b(cast<Instruction>(use.getUser()));
  Value *translated = callHost(
      b, performAccess, b.getPtrTy(),
      {getAddress(b, &use), b.CreatePtrToInt(use, b.getInt64Ty()),
       b.CreateZExt(size, b.getInt64Ty()), b.getInt64(alignment.value()),
       b.getInt32(isWrite), b.getInt32(static_cast<int>(getSpace(use)))});
  use.set(b.CreateAddrSpaceCast(translated, use->getType()));
}

static void translateAccess(Instruction &op) {
  if (auto *fill = dyn_cast<MemIntrinsic>(&op)) {
    translateOperand(fill->getRawDestUse(), fill->getLength(),
                     fill->getDestAlign().valueOrOne(), /*isWrite=*/true);
    if (auto *copy = dyn_cast<MemTransferInst>(&op))
      translateOperand(copy->getRawSourceUse(), copy->getLength(),
                       copy->getSourceAlign().valueOrOne(), /*isWrite=*/false);
    return;
  }
  // One thread runs at a time, so the host's atomic op will do.
  if (auto *update = dyn_cast<AtomicRMWInst>(&op))
    return translateOperand(
        op.getOperandUse(0),
        ConstantInt::get(Type::getInt64Ty(op.getContext()),
                         op.getDataLayout().getTypeStoreSize(op.getType())),
        update->getAlign(), /*isWrite=*/true);
  bool isWrite = isa<StoreInst>(op);
  uint64_t size = op.getDataLayout().getTypeStoreSize(getLoadStoreType(&op));
  translateOperand(op.getOperandUse(isWrite ? 1 : 0),
                   ConstantInt::get(Type::getInt64Ty(op.getContext()), size),
                   getLoadStoreAlignment(&op), isWrite);
}

static Behavior decode(StringRef name) {
  // Inline PTX with no text is named by its constraints, and hands a value on.
  if (name == "=f,0" || name == "=r,0")
    return [](Registers &r) { r.out[0] = r.in[0]; };
  for (auto *decoder :
       {emulator::decodeThreadInstruction, emulator::decodeMathInstruction,
        emulator::decodeCopyInstruction, emulator::decodeMatrixInstruction,
        emulator::decodeWarpgroupInstruction, emulator::decodeSystemCall})
    if (Behavior behavior = decoder(name))
      return behavior;
  return nullptr;
}

/// libdevice's functions have the names of libm's, after a prefix.
static bool callLibm(CallInst &call, StringRef name) {
  if (!name.consume_front("__nv_"))
    return false;
  name.consume_front("fast_");
  void *function = sys::DynamicLibrary::SearchForAddressOfSymbol(name.str());
  IRBuilder<> b(&call);
  if (function)
    call.setCalledOperand(getAddress(b, function));
  return function != nullptr;
}

static void emitExecute(CallInst &call,
                        const emulator::Instruction &instruction,
                        Value *registers) {
  IRBuilder<> b(&call);
  auto getBitsType = [&](Type *type) {
    return b.getIntNTy(call.getDataLayout().getTypeSizeInBits(type));
  };
  auto getWord = [&](size_t array, size_t index) {
    return b.CreateConstGEP1_64(b.getInt8Ty(), registers, array + (8 * index));
  };
  for (auto [index, operand] : enumerate(call.args()))
    b.CreateStore(b.CreateZExt(b.CreateBitOrPointerCast(
                                   operand, getBitsType(operand->getType())),
                               b.getInt64Ty()),
                  getWord(offsetof(Registers, in), index));
  callHost(b, emulator::execute, b.getVoidTy(),
           {getAddress(b, &instruction), registers});

  auto read = [&](Type *type, size_t index) {
    Value *word =
        b.CreateLoad(b.getInt64Ty(), getWord(offsetof(Registers, out), index));
    return b.CreateBitOrPointerCast(b.CreateTrunc(word, getBitsType(type)),
                                    type);
  };
  if (auto *tuple = dyn_cast<StructType>(call.getType())) {
    Value *result = PoisonValue::get(tuple);
    for (auto [index, type] : enumerate(tuple->elements()))
      result = b.CreateInsertValue(result, read(type, index), index);
    call.replaceAllUsesWith(result);
  } else if (!call.getType()->isVoidTy()) {
    call.replaceAllUsesWith(read(call.getType(), 0));
  }
  call.eraseFromParent();
}

/// Empty for a call that the host's code generator can take as it is.
static StringRef getInstructionName(CallInst &call) {
  if (auto *assembly = dyn_cast<InlineAsm>(call.getCalledOperand()))
    return assembly->getAsmString().empty() ? assembly->getConstraintString()
                                            : assembly->getAsmString();
  Function *callee = call.getCalledFunction();
  if (!callee || !callee->isDeclaration())
    return "";
  StringRef name = callee->getName();
  return callee->isIntrinsic() && !name.consume_front("llvm.nvvm.") ? "" : name;
}

void emulator::instrument(Function &function,
                          std::deque<Instruction> &instructions) {
  auto ops = to_vector(make_pointer_range(llvm::instructions(function)));
  IRBuilder<> b(&function.getEntryBlock().front());
  llvm::Value *registers =
      b.CreateAlloca(ArrayType::get(b.getInt64Ty(), sizeof(Registers) / 8));
  for (llvm::Instruction *op : ops) {
    if (isa<LoadInst, StoreInst, AtomicRMWInst, MemIntrinsic>(op)) {
      translateAccess(*op);
      continue;
    }
    auto *call = dyn_cast<CallInst>(op);
    StringRef name = call ? getInstructionName(*call) : "";
    if (name.empty())
      continue;
    if (Behavior behavior = decode(name)) {
      instructions.push_back({name.str(), std::move(behavior)});
      emitExecute(*call, instructions.back(), registers);
    } else if (call->isInlineAsm()) {
      fail("the emulator cannot run the inline PTX '", name, "'");
    } else if (!callLibm(*call, name)) {
      fail("the emulator does not know '", name, "', which '",
           function.getName(), "' uses");
    }
  }
}
