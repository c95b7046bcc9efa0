gk_add_library(Transforms
  ControlFlow.cpp
  ElementwiseRules.cpp
  Rewriting.cpp
  Rules.cpp
  SizeRules.cpp
  ViewRules.cpp
  Constants/Choice.cpp
  Constants/Facts.cpp
  Constants/Fold.cpp
  LINK gk::Expand gk::Runtime
)
