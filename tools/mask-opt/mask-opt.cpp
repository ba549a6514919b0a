// mlir-opt with Mask's dialect, passes and pipelines.

#include "Mask/Mask.h"
#include "mlir/InitAllPasses.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"

int main(int argc, char **argv) {
  mlir::registerAllPasses();
  mlir::mask::registerPasses();
  mlir::DialectRegistry registry;
  mlir::mask::registerDialects(registry);
  return mlir::asMainReturnCode(
      mlir::MlirOptMain(argc, argv, "Mask optimizer driver\n", registry));
}
