// Reads target profiles from JSON.

#include "ProfileReader.h"

#include "Dialect/Spelling.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/Path.h"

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
    for (const auto &[name, rule] : profile.rules)
      if (name == "gk.opaque")
        warn("ops/" + name, "has no effect: an opaque op goes by the name that it holds");
      else if (llvm::is_contained(alwaysLegal, name) && (anyTypes & ~rule.types & realTypes).any())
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

  int64_t readInteger(const Json &json, const Twine &key, int64_t least) {
    double number = json.is_number() ? json.get<double>() : -1;
    bool isValid =
        number >= static_cast<double>(least) && number <= 1024 && number == std::floor(number);
    return require(isValid, key, "an integer from " + std::to_string(least) + " to 1024")
               ? static_cast<int64_t>(number)
               : least;
  }

  std::vector<std::string> readStrings(const Json &json, const Twine &key, StringRef expected) {
    std::vector<std::string> strings;
    if (require(json.is_array(), key, expected))
      for (const Json &entry : json)
        strings.push_back(readString(entry, key));
    return strings;
  }

  Literal readLiteral(const Json &json, const Twine &key) {
    if (json.is_string())
      return json.get<std::string>();
    if (json.is_boolean())
      return json.get<bool>() ? 1.0 : 0.0;
    return require(json.is_number(), key, "a list of numbers or strings") ? json.get<double>() : 0;
  }

  Limit readLimit(const Json &json, const std::string &key) {
    Limit limit;
    if (!require((json.is_array() || json.is_object()) && !json.empty(), key,
                 "a list of the allowed values, or an object with 'min' or 'max'"))
      return limit;
    if (json.is_array()) {
      limit.allowed.emplace();
      for (const Json &value : json)
        limit.allowed->push_back(readLiteral(value, key));
      return limit;
    }
    for (const auto &[bound, value] : json.items())
      if (bound != "min" && bound != "max")
        fail("in '" + key + "': " + describeUnknown("key", bound, {"min", "max"}));
      else if (require(value.is_number(), key + "/" + bound, "a number"))
        (bound == "min" ? limit.min : limit.max) = value.get<double>();
    require(limit.min <= limit.max, key + "/min", "at most 'max'");
    return limit;
  }

  void readRule(const Json &json, const std::string &place, OpRule &rule) {
    constexpr std::array<StringRef, 5> keys = {"types", "min_rank", "max_rank", "constant",
                                               "limits"};
    for (const auto &[name, value] : json.items()) {
      std::string key = place + "/" + name;
      if (!llvm::is_contained(keys, name))
        fail("in '" + place + "': " + describeUnknown("key", name, keys));
      else if (name == "types")
        rule.types = readTypes(value, key);
      else if (name == "min_rank")
        rule.ranks.min = static_cast<double>(readInteger(value, key, 0));
      else if (name == "max_rank")
        rule.ranks.max = static_cast<double>(readInteger(value, key, 0));
      else if (name == "constant")
        rule.constants = readStrings(value, key, "a list of the names of inputs");
      else if (require(value.is_object(), key, "an object"))
        for (const auto &[subject, limit] : value.items())
          rule.limits[subject] = readLimit(limit, key + "/" + subject);
    }
    require(rule.ranks.min <= rule.ranks.max, place + "/min_rank", "at most its 'max_rank'");
  }

  void readOps(const Json &json) {
    if (!require(json.is_object(), "ops", "an object"))
      return;
    for (const auto &[name, entry] : json.items()) {
      std::string key = "ops/" + name;
      OpRule &rule = profile.rules[name] = profile.usualRule;
      // A reshape moves no data, so only its own entry limits its rank, as in version 1.
      if (profile.format == "gk" && name == "gk.reshape")
        rule.ranks = {};
      if (entry.is_boolean())
        rule.types = entry.get<bool>() ? rule.types : TypeSet();
      else if (entry.is_object() && profile.version > 1)
        readRule(entry, key, rule);
      else if (require(entry.is_array(), key,
                       profile.version > 1 ? "true, false, a list of element types or an object"
                                           : "true, false or a list of element types"))
        rule.types = readTypes(entry, key);
    }
  }

  void readPreferences(const Json &json) {
    if (!require(json.is_object(), "prefer", "an object"))
      return;
    for (const auto &[name, entry] : json.items())
      if (auto names = readStrings(entry, "prefer/" + name, "a list of expanders"); !names.empty())
        profile.preferred[name] = std::move(names);
  }

  /// Their paths count from the profile's folder.
  void readLibraries(const Json &json) {
    for (const std::string &name : readStrings(json, "templates", "a list of files")) {
      llvm::SmallString<64> path;
      if (llvm::sys::path::is_relative(name))
        path = llvm::sys::path::parent_path(profile.source);
      llvm::sys::path::append(path, name);
      profile.libraries.emplace_back(path);
    }
  }

  void readKeyOfVersion2(const std::string &key, const Json &value) {
    if (profile.version < 2)
      fail("the key '" + key + "' needs \"version\": 2");
    else if (key == "format")
      profile.format = readString(value, key);
    else if (key == "opset")
      profile.opset = readInteger(value, key, 1);
    else if (key == "max_error" &&
             require(value.is_number() && value >= 0, key, "a number of 0 or more"))
      profile.maxError = value.get<double>();
    else if (key == "templates")
      readLibraries(value);
    else if (key == "domains" && require(value.is_object(), key, "an object"))
      for (const auto &[domain, version] : value.items())
        profile.domains[domain] = readInteger(version, "domains/" + domain, 1);
  }

  void readRoot(const Json &json) {
    if (!json.is_object())
      return fail("a profile must be a JSON object");
    profile.version = json.contains("version") && json["version"] == 1 ? 1 : 2;
    if (json.contains("version"))
      require(json["version"] == profile.version, "version", "1 or 2, which this release reads");

    constexpr std::array<StringRef, 16> keys = {
        "$schema",    "version",  "name",       "description", "types",
        "ops",        "max_rank", "reductions", "prefer",      "self_broadcasting",
        "on_illegal", "format",   "opset",      "max_error",   "templates",
        "domains"};
    profile.usualRule.types = realTypes;
    for (const auto &[key, value] : json.items()) {
      if (!llvm::is_contained(keys, key))
        fail(describeUnknown("key", key, keys));
      else if (key == "name")
        profile.name = readString(value, key);
      else if (key == "description" || key == "$schema")
        readString(value, key);
      else if (key == "types")
        profile.usualRule.types = readTypes(value, key);
      else if (key == "max_rank")
        profile.maxRank = readInteger(value, key, 1);
      else if (key == "reductions")
        profile.reducesLastAxisOnly = readChoice(value, key, {"any-axis", "last-axis"}) == 1;
      else if (key == "self_broadcasting")
        profile.broadcastsElementwise = require(value.is_boolean(), key, "true or false") && value;
      else if (key == "prefer")
        readPreferences(value);
      else if (key == "on_illegal")
        profile.fallsBack = readChoice(value, key, {"error", "fallback"}) == 1;
      else if (key != "version" && key != "ops")
        readKeyOfVersion2(key, value);
    }
    if (profile.limitsRank())
      profile.usualRule.ranks.max = static_cast<double>(profile.maxRank);
    for (const char *key : {"reductions", "self_broadcasting"})
      if (json.contains(key) && profile.format != "gk")
        fail(Twine("the key '") + key + "' is only for the format 'gk'");
    require(json.contains("version"), "version", "present");
    if (require(json.contains("ops"), "ops", "present"))
      readOps(json["ops"]);
  }

  Profile profile;
  std::string error;
};

} // namespace

llvm::Expected<Profile> gk::readProfile(StringRef json, StringRef source) {
  return ProfileReader(source).read(json);
}
