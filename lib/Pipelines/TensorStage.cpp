#include "Stages.h"

using namespace mlir;

void mask::addTensorStage(OpPassManager &pm, const CPUPipelineOptions &options) {}
