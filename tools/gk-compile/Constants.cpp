// Each constant has a local symbol, which gives its place in the file.

#include "Constants.h"

#include "Common/Tool.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"
#include "llvm/Object/ObjectFile.h"

#include <map>

using namespace llvm;

namespace gk::tool {

constexpr StringLiteral constantPrefix = "gk.weights.";

ConstantTable reserveConstants(Module &module, Constants constants) {
  SmallVector<Constant *> addresses;
  for (auto [number, data] : enumerate(constants)) {
    auto *type = ArrayType::get(Type::getInt8Ty(module.getContext()), data.size());
    auto *global =
        new GlobalVariable(module, type, /*isConstant=*/true, GlobalValue::InternalLinkage,
                           Constant::getNullValue(type), constantPrefix + Twine(number));
    global->setAlignment(Align(64));
    addresses.push_back(global);
  }
  auto *type = ArrayType::get(PointerType::getUnqual(module.getContext()), addresses.size());
  return {new GlobalVariable(module, type, /*isConstant=*/true, GlobalValue::PrivateLinkage,
                             ConstantArray::get(type, addresses), "gk.addresses")};
}

void writeWithConstants(MemoryBufferRef object, Constants constants, raw_ostream &stream) {
  std::unique_ptr<object::ObjectFile> parsed =
      require(object::ObjectFile::createObjectFile(object));
  std::map<const char *, ArrayRef<char>> places;
  for (object::SymbolRef symbol : parsed->symbols()) {
    size_t number = 0;
    if (require(symbol.getName()).split(constantPrefix).second.getAsInteger(10, number) ||
        constants[number].empty())
      continue;
    object::SectionRef section = *require(symbol.getSection());
    uint64_t offset = require(symbol.getAddress()) - section.getAddress();
    places[require(section.getContents()).data() + offset] = constants[number];
  }
  const char *next = object.getBufferStart();
  for (auto [place, data] : places) {
    stream.write(next, place - next);
    stream.write(data.data(), data.size());
    next = place + data.size();
  }
  stream.write(next, object.getBufferEnd() - next);
}

} // namespace gk::tool
