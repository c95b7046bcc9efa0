#ifndef GK_PASSES_PASSES_TD
#define GK_PASSES_PASSES_TD

include "mlir/Pass/PassBase.td"

def ExpandPass : Pass<"gk-expand"> {
  let summary = "Rewrite a graph into the ops that a target runs";
  let description = [{
    Expands composite ops, simplifies the graph, and then expands the primitives that the target
    lacks. An op that cannot be made legal is marked `gk.fallback` if the target allows that, and
    otherwise one error lists all such ops. Ops of other dialects stay unless they have an expander.
  }];
  let options = [
    Option<"target", "target", "std::string", [{"cpu"}],
           "A built-in target profile, or a JSON file that holds one">,
    ListOption<"libraries", "library", "std::string", "Files of templates, the last one first">,
    ListOption<"plugins", "plugin", "std::string", "Shared libraries that add expanders">,
    ListOption<"only", "only", "std::string", "Expand only these ops">,
    ListOption<"skip", "skip", "std::string", "Leave these ops as they are">,
    ListOption<"force", "force", "std::string",
               "OP:EXPANDER pairs: use that expander and no other, even if the target runs the op">,
    Option<"simplify", "simplify", "bool", "true", "Simplify the graph after expanding it">
  ];
  let dependentDialects = ["::gk::GkDialect", "::mlir::func::FuncDialect"];
}

def ConvertGkToLinalgPass : Pass<"convert-gk-to-linalg"> {
  let summary = "Hand an expanded or fused graph to the linalg, tensor and arith dialects";
  let description = [{
    Types stay as they are, so the result needs only the stock `mlir-opt`. Within a kernel,
    elementwise ops and views fuse into one `linalg.generic` where linalg can express that.
  }];
}

def ConvertLinalgToGkPass : Pass<"convert-linalg-to-gk"> {
  let summary = "Take over the linalg ops on tensors that gk has a form for";
  let description = [{
    Converts elementwise, broadcast, transpose, reshape, reduce, softmax and matmul ops, named or
    generic, and leaves the rest in place.
  }];
  let dependentDialects = ["::gk::GkDialect"];
}

#endif // GK_PASSES_PASSES_TD
