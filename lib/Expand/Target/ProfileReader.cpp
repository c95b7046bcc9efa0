// Reads target profiles from JSON.

#include "ProfileReader.h"

#include "Dialect/Spelling.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/Support/ConvertUTF.h"

#include <nlohmann/json.hpp>

using namespace gk;
using llvm::ArrayRef;
using llvm::StringRef;
using llvm::Twine;
using Json = nlohmann::json;

namespace {

/// Every type but the complex ones, which come last.
constexpr TypeSet realTypes((1U << (elementTypeNames.size() - 2)) - 1);

/// Keeps the first mistake and reads on, so that no step needs a check.
class ProfileReader {
public:
  explicit ProfileReader(StringRef source) { profile.name = profile.source = source.str(); }

  llvm::Expected<Profile> read(StringRef text) {
    if (llvm::hasUTF16ByteOrderMark({text.data(), text.size()}))
      fail("the file is in UTF-16: save it as UTF-8");
    try {
      readRoot(parseJson(text));
      findIdleEntries();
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

  void warn(const Twine &key, const Twine &reason) {
    profile.warnings.push_back((profile.source + ": '" + key + "' " + reason).str());
  }

  Json parseJson(StringRef text) {
    std::vector<llvm::StringSet<>> keys;
    auto noteKey = [&](int, Json::parse_event_t event, const Json &parsed) {
      using enum Json::parse_event_t;
      if (event == object_start)
        keys.emplace_back();
      else if (event == object_end)
        keys.pop_back();
      else if (event == key && !keys.back().insert(parsed.get<std::string>()).second)
        warn(parsed.get<std::string>(), "is given twice, and only the last counts");
      return true;
    };
    return Json::parse(text.begin(), text.end(), noteKey);
  }

  void findIdleEntries() {
    constexpr std::array<StringRef, 6> alwaysLegal = {"gk.constant",  "gk.dim",
                                                      "gk.same_size", "gk.broadcast_size",
                                                      "gk.read_size", "gk.from_size"};
    TypeSet anyTypes = profile.getAllTypes();
    for (const auto &[name, types] : profile.ops)
      if (name == "gk.opaque")
        warn("ops/" + name, "has no effect: an opaque op goes by the name that it holds");
      else if (llvm::is_contained(alwaysLegal, name) && (anyTypes & ~types & realTypes).any())
        warn("ops/" + name, "has no effect: real constants and ops on sizes are always legal");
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
    TypeSet usualTypes = realTypes;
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

llvm::Expected<Profile> gk::readProfile(StringRef json, StringRef source) {
  return ProfileReader(source).read(json);
}
