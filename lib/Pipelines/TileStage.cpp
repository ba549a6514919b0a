#include "Stages.h"

using namespace mlir;

void mask::addTileStage(OpPassManager &pm) {}

void mask::addTileCleanupStage(OpPassManager &pm) {}
