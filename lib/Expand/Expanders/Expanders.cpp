// The built-in registry.

#include "Expanders.h"

gk::ExpanderRegistry gk::ExpanderRegistry::builtin() {
  ExpanderRegistry registry;
  addShapeExpanders(registry);

  addMathPrimitiveExpanders(registry);
  addViewPrimitiveExpanders(registry);
  addComplexPrimitiveExpanders(registry);
  addMergedAxesExpanders(registry);
  return registry;
}
