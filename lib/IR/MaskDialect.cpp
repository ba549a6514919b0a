#include "mlir/IR/Dialect.h"
