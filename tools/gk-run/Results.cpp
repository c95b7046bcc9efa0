// Applies --output and --expect.

#include "Results.h"

#include "Common/Values.h"
#include "Flags.h"
#include "Interpreter/Comparer.h"
#include "Runtime/ModelFile.h"
#include "Runtime/Npy.h"

#include <set>

namespace gk::tool {

std::vector<ResultHandler::Selection>
ResultHandler::select(const llvm::cl::list<std::string> &flag) const {
  // A result that is written in place also goes by its input's name.
  const Signature &signature = model.signature;
  std::vector<std::string> names;
  std::vector<size_t> results;
  auto addName = [&](const std::string &name, size_t result) {
    if (!llvm::is_contained(names, name)) {
      names.push_back(name);
      results.push_back(result);
    }
  };
  for (auto [index, output] : llvm::enumerate(signature.outputs))
    addName(output.name, index);
  for (auto [index, output] : llvm::enumerate(signature.outputs))
    if (output.overwrites)
      addName(signature.inputs[*output.overwrites].name, index);

  std::vector<Selection> selections;
  for (const std::string &text : flag) {
    auto [index, path] = parseBinding(flag, text, names, "result");
    selections.push_back({results[index], names[index], path});
  }
  return selections;
}

ResultHandler::ResultHandler(const Model &model)
    : model(model), outputs(select(flags::outputs)), expectations(select(flags::expectations)) {
  // An input may be replaced, as the state of a loop is.
  std::vector<std::string> sources = listSourceFiles();
  llvm::append_range(sources, model.dataFiles);
  for (const Selection &expectation : expectations)
    sources.push_back(expectation.path);
  files = Outputs(std::move(sources));
  std::set<std::filesystem::path> paths;
  std::vector<Selection> written = outputs;
  if (isGiven("save"))
    written.push_back({.path = flags::save});
  for (const Selection &output : written) {
    files.checkIsNoSource(output.path);
    std::error_code ignored; // Writing reports it.
    auto path = std::filesystem::weakly_canonical(std::filesystem::absolute(output.path), ignored);
    if (!paths.insert(path).second && !ignored && !std::filesystem::is_other(path, ignored))
      fail("--output names the file " + output.path + " twice");
  }
  for (const Selection &expectation : expectations)
    expected.push_back(readNpy(expectation.path));
}

void ResultHandler::save(const CompiledModel &compiled) {
  if (isGiven("save"))
    writeSavedModel(compiled, files.add(flags::save.getValue()));
}

void ResultHandler::compare(llvm::ArrayRef<Array> inputs, Results results) const {
  Module reference = makeReference(model);
  Comparer comparer(model.getEntry(), getFunction(reference), inputs, flags::getTolerances());
  for (auto [selection, array] : llvm::zip_equal(expectations, expected))
    if (auto mismatch = comparer.compare(selection.result, *results[selection.result], array))
      fail("'" + selection.name + "' differs from " + selection.path + ": " + *mismatch);
}

void ResultHandler::handle(llvm::ArrayRef<Array> inputs, Results results) {
  if (!expectations.empty())
    compare(inputs, results);
  for (const Selection &output : outputs) {
    OutputFile &file = files.add(output.path);
    writeNpy(*results[output.result], file);
    file.close();
  }
  if (outputs.empty() && !flags::json)
    for (auto [parameter, array] : llvm::zip_equal(model.signature.outputs, results))
      llvm::outs() << parameter.name << ": " << spell(array->dtype(), array->shape()) << " = "
                   << describeFirstValues(*array) << '\n';
}

} // namespace gk::tool
