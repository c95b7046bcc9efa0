// Writes the language of Graphviz.

#include "Dot.h"

#include "Dialect/Fallback.h"
#include "Dialect/Origin.h"
#include "Expand/Target/Partition.h"
#include "gk/Dialect/Ops.h"
#include "gk/Expand/Registry.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Support/DebugStringHelper.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/JSON.h"

using namespace mlir;

namespace gk {

/// A string that Graphviz shows as it is. `llvm::DOT::EscapeString` would let `\l` and HTML's
/// entities through, and Graphviz acts on both.
static std::string quote(StringRef text) {
  std::string quoted = "\"";
  for (char c : llvm::json::isUTF8(text) ? text.str() : llvm::json::fixUTF8(text)) {
    if (c == '"' || c == '\\')
      quoted += {'\\', c};
    else if (c == '&')
      quoted += "&amp;";
    else if (c == '\n')
      quoted += "\\n";
    else if (llvm::isASCII(c) && !llvm::isPrint(c))
      quoted += "\\\\x" + llvm::toHex(StringRef(&c, 1));
    else
      quoted += c;
  }
  return quoted + '"';
}

/// Its name, and how many ops of each kind it has.
static std::string describePart(func::FuncOp part) {
  std::map<StringRef, int64_t> counts;
  for (Operation &op : part.front().without_terminator())
    if (!op.hasTrait<OpTrait::ConstantLike>())
      ++counts[getRegistryName(&op)];
  std::string label = part.getName().str() + "\n";
  for (auto [name, count] : counts)
    label += ("\n" + Twine(count) + " x " + name).str();
  return label;
}

namespace {
class Drawing {
public:
  std::string draw(FunctionOpInterface function, const Signature &signature) {
    for (auto [input, argument] : llvm::zip_equal(signature.inputs, function.getArguments()))
      producers[argument] = addNode(input.name, "ellipse");
    for (Operation &op : function.front().without_terminator())
      addOp(op);
    for (auto [output, value] :
         llvm::zip_equal(signature.outputs, function.front().getTerminator()->getOperands()))
      edges.emplace_back(value, addNode(output.name, "ellipse"));

    // Edges come last, because one inside a cluster would pull both its ends in.
    for (auto [value, user] : edges)
      out << "  n" << producers.lookup(value) << " -> n" << user
          << " [label=" << quote(debugString(value.getType())) << "]\n";
    return "digraph " + quote(signature.name) + " {\n" + body + "}\n";
  }

private:
  unsigned addNode(StringRef label, StringRef shape) {
    out.indent(indent) << 'n' << nodeCount << " [label=" << quote(label) << ", shape=" << shape
                       << "]\n";
    return nodeCount++;
  }

  unsigned addOpNode(Operation &op) {
    if (auto call = dyn_cast<func::CallOp>(op))
      if (auto callee = symbols.lookupNearestSymbolFrom<func::FuncOp>(call, call.getCalleeAttr());
          callee && callee->hasAttr(partAttr) && !callee.isExternal())
        return addNode(describePart(callee), "box, style=filled, fillcolor=palegreen");
    if (!isForFallback(&op))
      return addNode(op.getName().getStringRef(), "box");
    return addNode((getRegistryName(&op) + "\n" + describeLocation(op.getLoc())).str(),
                   "box, style=filled, fillcolor=mistyrose");
  }

  void addOp(Operation &op) {
    if (auto kernel = dyn_cast<KernelOp>(op))
      return addKernel(kernel);
    unsigned node = addOpNode(op);
    for (Value operand : op.getOperands())
      edges.emplace_back(operand, node);
    for (Value result : op.getResults())
      producers[result] = node;
    for (Region &region : op.getRegions())
      for (Block &block : region) {
        for (Value argument : block.getArguments())
          producers[argument] = node;
        for (Operation &nested : block)
          addOp(nested);
      }
  }

  /// Edges pass through the kernel's border, straight from one op to another.
  void addKernel(KernelOp kernel) {
    Block &block = kernel.getRegion().front();
    for (auto [argument, input] : llvm::zip_equal(block.getArguments(), kernel.getInputs()))
      forward(input, argument);
    out << "  subgraph cluster_" << kernelCount << " {\n    label=\"kernel " << kernelCount
        << "\"; style=filled; fillcolor=aliceblue\n";
    ++kernelCount;
    indent += 2;
    for (Operation &op : block.without_terminator())
      addOp(op);
    indent -= 2;
    out << "  }\n";
    for (auto [yielded, result] :
         llvm::zip_equal(block.getTerminator()->getOperands(), kernel.getResults()))
      forward(yielded, result);
  }

  void forward(Value from, Value to) { producers.try_emplace(to, producers.lookup(from)); }

  SymbolTableCollection symbols;
  std::string body;
  llvm::raw_string_ostream out{body};
  DenseMap<Value, unsigned> producers;
  /// A value, and the node that uses it.
  SmallVector<std::pair<Value, unsigned>> edges;
  unsigned nodeCount = 0, kernelCount = 0, indent = 2;
};
} // namespace

std::string drawGraph(FunctionOpInterface function, const Signature &signature) {
  return Drawing().draw(function, signature);
}

} // namespace gk
