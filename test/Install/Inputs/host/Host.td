include "Mask/IR/InnerTiled.td"

def Host_Dialect : Dialect {
  let name = "host";
  let cppNamespace = "::host";
  let useDefaultAttributePrinterParser = 1;
}

def Host_NegatedDotAttr
    : AttrDef<Host_Dialect, "NegatedDot",
              [DeclareAttrInterfaceMethods<Mask_InnerTileKind>]> {
  let mnemonic = "negated_dot";
  let summary = "acc[i] -= lhs[i, l] * rhs[l], on 2 x 2 floats";
}
