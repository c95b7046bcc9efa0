// The names of each op's operands and attributes, by which a target profile limits them. MLIR keeps
// none for operands. CMakeLists.txt includes this file after every family.

class Gk_ArgumentNames<dag arguments> {
  defvar places = !range(!size(arguments));
  defvar operandPlaces = !filter(i, places, !initialized(!getdagarg<TypeConstraint>(arguments, i)));
  defvar attributePlaces = !filter(i, places, !initialized(!getdagarg<Attr>(arguments, i)));
  string operands = !interleave(!foreach(i, operandPlaces, !getdagname(arguments, i) #
      !if(!or(!initialized(!getdagarg<Variadic>(arguments, i)),
              !initialized(!getdagarg<Optional>(arguments, i))), "*", "")), " ");
  string attributes = !interleave(!foreach(i, attributePlaces, !getdagname(arguments, i) #
      !if(!eq(!getdagarg<Attr>(arguments, i), UnitAttr), "?", "")), " ");
}

def ArgumentTable {
  string text = !interleave(!foreach(op, !instances<Op>(),
      "{\"gk." # op.opName # "\", {\"" # Gk_ArgumentNames<op.arguments>.operands # "\", \"" #
      Gk_ArgumentNames<op.arguments>.attributes # "\"}},\n"), "");
}
