// The ops of the mask dialect.

include "Mask/IR/MaskBase.td"
