// A depth-first sort. What a branch reads from outside counts as an input of its node.

#include "Order.h"

#include "../../Dialect/OpSupport.h"
#include "../SourceOp.h"

using namespace gk;
using namespace gk::onnx_import;
using llvm::Error;
using llvm::Expected;
using llvm::StringRef;
using TensorNames = std::vector<StringRef>;

static Expected<TensorNames> sortAndListInputs(Nodes &nodes);

static Expected<TensorNames> listReads(onnx::NodeProto &node) {
  TensorNames reads(node.input().begin(), node.input().end());
  for (onnx::AttributeProto &attribute : *node.mutable_attribute()) {
    if (!attribute.has_g())
      continue;
    onnx::GraphProto &graph = *attribute.mutable_g();
    Expected<TensorNames> inputs = sortAndListInputs(*graph.mutable_node());
    if (!inputs)
      return inputs.takeError();
    llvm::DenseSet<StringRef> own;
    for (const onnx::ValueInfoProto &input : graph.input())
      own.insert(input.name());
    for (const onnx::TensorProto &initializer : graph.initializer())
      own.insert(initializer.name());
    for (const onnx::NodeProto &inner : graph.node())
      own.insert_range(inner.output());
    for (const onnx::ValueInfoProto &output : graph.output())
      inputs->emplace_back(output.name());
    llvm::copy_if(*inputs, std::back_inserter(reads),
                  [&](StringRef name) { return !own.contains(name); });
  }
  return reads;
}

/// Yields the names that the nodes read, but do not define.
static Expected<TensorNames> sortAndListInputs(Nodes &nodes) {
  struct Visit {
    TensorNames unseen;
    bool isStarted = false, isDone = false;
  };
  std::vector<Visit> visits(nodes.size());
  llvm::DenseMap<StringRef, int> producers;
  for (auto [index, node] : llvm::enumerate(nodes)) {
    if (Error error = listReads(node).moveInto(visits[index].unseen))
      return error;
    for (const std::string &name : node.output())
      if (!name.empty())
        producers.try_emplace(name, index);
  }

  TensorNames inputs;
  std::vector<onnx::NodeProto *> order;
  // A chain may be too long for recursion.
  auto pending = llvm::to_vector(llvm::reverse(llvm::seq(nodes.size())));
  while (!pending.empty()) {
    Visit &visit = visits[pending.back()];
    visit.isStarted = true;
    if (visit.unseen.empty()) {
      if (int index = pending.pop_back_val(); !std::exchange(visit.isDone, true))
        order.push_back(nodes.Mutable(index));
      continue;
    }
    StringRef name = visit.unseen.back();
    visit.unseen.pop_back();
    auto producer = producers.find(name);
    if (producer == producers.end())
      inputs.push_back(name);
    else if (!visits[producer->second].isStarted)
      pending.push_back(producer->second);
    else if (!visits[producer->second].isDone)
      return mistake("node {0} is on a cycle: its output {1} depends on itself",
                     quote(getLabel(nodes[producer->second])), quote(name));
  }
  llvm::copy(order, nodes.pointer_begin());
  return inputs;
}

Error onnx_import::sortNodes(Nodes &nodes) { return sortAndListInputs(nodes).takeError(); }
