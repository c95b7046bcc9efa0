// A target's report as JSON.

#include "gk/Expand/Report.h"

#include "Dialect/Origin.h"

#include <nlohmann/json.hpp>

std::string gk::TargetReport::toJson() const {
  using nlohmann::ordered_json;
  auto readCure = [](const std::string &patch) {
    return patch.empty() ? ordered_json() : ordered_json::parse(patch);
  };
  ordered_json entries = ordered_json::array();
  for (const Entry &entry : illegal) {
    ordered_json places = ordered_json::array();
    for (mlir::Location place : entry.places)
      places.push_back(describeLocation(place));
    entries.push_back({{"op", entry.op},
                       {"count", entry.places.size()},
                       {"limits", entry.limits},
                       {"cure", readCure(entry.cure)},
                       {"places", places}});
  }
  ordered_json root = {{"target", target}, {"illegal", entries}, {"cure", readCure(cure)}};
  return root.dump(2, ' ', /*ensure_ascii=*/false, ordered_json::error_handler_t::replace) + "\n";
}
