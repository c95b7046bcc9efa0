// The built-in registry.

#include "Expanders.h"

gk::ExpanderRegistry gk::ExpanderRegistry::builtin() {
  ExpanderRegistry registry;
  addShapeExpanders(registry);
  return registry;
}
