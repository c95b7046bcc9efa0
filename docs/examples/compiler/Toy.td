include "gk/Dialect/Base.td"

def Toy_Dialect : Dialect {
  let name = "toy";
  let cppNamespace = "::toy";
}

def Toy_UnitOp : Op<Toy_Dialect, "unit", [Pure, AllTypesMatch<["input", "result"]>]> {
  let summary = "Scales each row to length 1";
  let arguments = (ins Gk_FloatTensor:$input);
  let results = (outs Gk_FloatTensor:$result);
  let assemblyFormat = "$input attr-dict `:` type($result)";
}
