gk_add_library(Transforms
  ElementwiseRules.cpp
  Rewriting.cpp
  Rules.cpp
  ViewRules.cpp
  LINK gk::Expand
)
