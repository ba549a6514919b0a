#include "Stages.h"

using namespace mlir;

void mask::addTargetStage(OpPassManager &pm, const CPUPipelineOptions &options) {}

void mask::addMathStage(OpPassManager &pm) {}

void mask::addLLVMStage(OpPassManager &pm) {}
