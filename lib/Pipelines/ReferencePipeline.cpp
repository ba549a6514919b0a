#include "Stages.h"

using namespace mlir;

void mask::buildLowerToLoopsPipeline(OpPassManager &pm) {}
