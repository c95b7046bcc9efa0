// Reads target profiles from JSON.

#include "Expand/Target.h"

#include "Profile.h"
#include "Spelling.h"

#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

#include <nlohmann/json.hpp>

using namespace gk;
using llvm::ArrayRef;
using llvm::StringRef;
using llvm::Twine;
using Json = nlohmann::json;

namespace {

struct BuiltinProfile {
  StringRef name, json;
};

constexpr BuiltinProfile builtinProfiles[] = {
// NOLINT(modernize-avoid-c-arrays)
#include "gk/Expand/BuiltinProfiles.inc"
};

/// Keeps the first mistake and reads on, so that no step needs a check.
class ProfileReader {
public:
  explicit ProfileReader(StringRef source) { profile.name = profile.source = source.str(); }

  llvm::Expected<Profile> read(StringRef text) {
    if (llvm::hasUTF16ByteOrderMark({text.data(), text.size()}))
      fail("the file is in UTF-16: save it as UTF-8");
    try {
      readRoot(Json::parse(text.begin(), text.end()));
    } catch (const Json::exception &exception) {
      fail(StringRef(exception.what()).split("] ").second);
    }
    if (!error.empty())
      return llvm::createStringError(error);
    return profile;
  }

private:
  void fail(const Twine &message) {
    if (error.empty())
      error = (profile.source + ": " + message).str();
  }

  bool require(bool holds, const Twine &key, StringRef expected) {
    if (!holds)
      fail("'" + key + "' must be " + expected);
    return holds;
  }

  std::string readString(const Json &json, const Twine &key) {
    return require(json.is_string(), key, "a string") ? json.get<std::string>() : "";
  }

  /// The place of the string among `choices`.
  size_t readChoice(const Json &json, const Twine &key, ArrayRef<StringRef> choices) {
    std::string text = readString(json, key);
    if (const StringRef *found = llvm::find(choices, text); found != choices.end())
      return found - choices.begin();
    fail("in '" + key + "': " + describeUnknown("value", text, choices));
    return 0;
  }

  TypeSet readTypes(const Json &json, const Twine &key) {
    TypeSet types;
    if (require(json.is_array(), key, "a list of element types"))
      for (const Json &name : json)
        types.set(readChoice(name, key, elementTypeNames));
    return types;
  }

  void readOps(const Json &json, TypeSet usualTypes) {
    if (!require(json.is_object(), "ops", "an object"))
      return;
    for (const auto &[name, entry] : json.items()) {
      if (entry.is_boolean())
        profile.ops[name] = entry.get<bool>() ? usualTypes : TypeSet();
      else if (require(entry.is_array(), "ops/" + name, "true, false or a list of element types"))
        profile.ops[name] = readTypes(entry, "ops/" + name);
    }
  }

  void readPreferences(const Json &json) {
    if (!require(json.is_object(), "prefer", "an object"))
      return;
    for (const auto &[name, entry] : json.items())
      if (require(entry.is_array(), "prefer/" + name, "a list of expanders"))
        for (const Json &expander : entry)
          profile.preferred[name].push_back(readString(expander, "prefer/" + name));
  }

  void readMaxRank(const Json &json) {
    double rank = json.is_number() ? json.get<double>() : 0;
    if (require(rank >= 1 && rank <= 1024 && rank == std::floor(rank), "max_rank",
                "an integer from 1 to 1024"))
      profile.maxRank = static_cast<int64_t>(rank);
  }

  void readRoot(const Json &json) {
    if (!json.is_object())
      return fail("a profile must be a JSON object");
    if (json.contains("version"))
      require(json["version"] == 1, "version", "1, the only one that this release reads");

    constexpr std::array<StringRef, 11> keys = {
        "$schema",  "version",    "name",   "description",       "types",     "ops",
        "max_rank", "reductions", "prefer", "self_broadcasting", "on_illegal"};
    // By default, every type but the complex ones.
    TypeSet usualTypes = TypeSet().set() >> 2;
    for (const auto &[key, value] : json.items()) {
      if (!llvm::is_contained(keys, key))
        fail(describeUnknown("key", key, keys));
      else if (key == "name")
        profile.name = readString(value, key);
      else if (key == "description" || key == "$schema")
        readString(value, key);
      else if (key == "types")
        usualTypes = readTypes(value, key);
      else if (key == "max_rank")
        readMaxRank(value);
      else if (key == "reductions")
        profile.reducesLastAxisOnly = readChoice(value, key, {"any-axis", "last-axis"}) == 1;
      else if (key == "self_broadcasting")
        profile.broadcastsElementwise = require(value.is_boolean(), key, "true or false") && value;
      else if (key == "prefer")
        readPreferences(value);
      else if (key == "on_illegal")
        profile.fallsBack = readChoice(value, key, {"error", "fallback"}) == 1;
    }
    require(json.contains("version"), "version", "present");
    if (require(json.contains("ops"), "ops", "present"))
      readOps(json["ops"], usualTypes);
  }

  Profile profile;
  std::string error;
};

} // namespace

Target::Target() = default;

llvm::Expected<Target> Target::parse(StringRef json, StringRef source) {
  llvm::Expected<Profile> profile = ProfileReader(source).read(json);
  if (!profile)
    return profile.takeError();
  Target target;
  target.profile = std::make_shared<const Profile>(std::move(*profile));
  return target;
}

llvm::Expected<Target> Target::load(StringRef nameOrPath) {
  if (nameOrPath == "cpu")
    return Target();
  for (const BuiltinProfile &builtin : builtinProfiles)
    if (builtin.name == nameOrPath)
      return parse(builtin.json, builtin.name);
  auto file = llvm::MemoryBuffer::getFile(nameOrPath);
  if (file)
    return parse((*file)->getBuffer(), nameOrPath);
  if (llvm::sys::path::has_extension(nameOrPath) || llvm::sys::path::has_parent_path(nameOrPath))
    return llvm::createStringError(
        nameOrPath + ": cannot read the target profile: " + file.getError().message());
  return llvm::createStringError(describeUnknown("target", nameOrPath, getBuiltinNames()));
}

llvm::SmallVector<StringRef> Target::getBuiltinNames() {
  llvm::SmallVector<StringRef> names;
  for (const BuiltinProfile &builtin : builtinProfiles)
    names.push_back(builtin.name);
  return names;
}

StringRef Target::getName() const { return getProfile(*this).name; }

const Profile &gk::getProfile(const Target &target) {
  static const Profile cpu = llvm::cantFail(ProfileReader("cpu").read(builtinProfiles[0].json));
  return target.profile ? *target.profile : cpu;
}
