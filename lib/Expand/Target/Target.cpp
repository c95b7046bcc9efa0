// Finds a target's profile: a built-in one, a file, or a writer's test.

#include "Target.h"

#include "Dialect/Spelling.h"
#include "GkFormat.h"
#include "ProfileReader.h"

#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

using namespace gk;
using llvm::StringRef;

namespace {

struct BuiltinProfile {
  StringRef name, json;
};

constexpr BuiltinProfile builtinProfiles[] = {
// NOLINT(modernize-avoid-c-arrays)
#include "gk/Expand/BuiltinProfiles.inc"
};

} // namespace

static llvm::Expected<Target> bindFormat(Profile profile, llvm::ArrayRef<const Format *> formats) {
  llvm::SmallVector<const Format *> all(formats);
  all.push_back(&getGkFormat());
  auto names = llvm::map_to_vector(all, std::mem_fn(&Format::getName));
  const StringRef *name = llvm::find(names, profile.format);
  std::string place = profile.source + ": ";
  if (name == names.end())
    return llvm::createStringError(place + describeUnknown("format", profile.format, names));
  const Format *format = all[name - names.begin()];
  if (llvm::Error error = format->check(profile))
    return llvm::createStringError(place + llvm::toString(std::move(error)));
  for (const std::string &warning : format->findIdleEntries(profile))
    profile.warnings.push_back(place + warning);
  return Target(std::move(profile), format);
}

llvm::Expected<Target> Target::parse(StringRef json, StringRef source,
                                     llvm::ArrayRef<const Format *> formats) {
  llvm::Expected<Profile> profile = readProfile(json, source);
  if (!profile)
    return profile.takeError();
  return bindFormat(std::move(*profile), formats);
}

llvm::Expected<Target> Target::load(StringRef nameOrPath, llvm::ArrayRef<const Format *> formats) {
  if (nameOrPath == "cpu")
    return Target();
  for (const BuiltinProfile &builtin : builtinProfiles) {
    if (builtin.name == nameOrPath)
      return parse(builtin.json, builtin.name, formats);
    // Such as onnx-17.
    auto [name, suffix] = nameOrPath.rsplit('-');
    if (unsigned opset = 0; name == builtin.name && !suffix.getAsInteger(10, opset)) {
      Profile profile = llvm::cantFail(readProfile(builtin.json, nameOrPath));
      profile.opset = opset;
      return bindFormat(std::move(profile), formats);
    }
  }
  auto file = llvm::MemoryBuffer::getFile(nameOrPath);
  if (file)
    return parse((*file)->getBuffer(), nameOrPath, formats);
  if (llvm::sys::path::has_extension(nameOrPath) || llvm::sys::path::has_parent_path(nameOrPath))
    return llvm::createStringError(
        nameOrPath + ": cannot read the target profile: " + file.getError().message());
  return llvm::createStringError(describeUnknown("target", nameOrPath, getBuiltinNames()));
}

Target Target::forWriter(StringRef format, WriterTest test) {
  return Target({.name = format.str(), .writerTest = std::move(test)});
}

llvm::SmallVector<StringRef> Target::getBuiltinNames() {
  llvm::SmallVector<StringRef> names;
  for (const BuiltinProfile &builtin : builtinProfiles)
    names.push_back(builtin.name);
  return names;
}

const Format &Target::getFormat() const { return format ? *format : getGkFormat(); }

const Profile &Target::getProfile() const {
  static const Profile cpu = [] {
    Profile read = llvm::cantFail(readProfile(builtinProfiles[0].json, "cpu"));
    read.runsNewPrimitives = true;
    return read;
  }();
  return profile ? *profile : cpu;
}
