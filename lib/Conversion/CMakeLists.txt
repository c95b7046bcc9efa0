gk_add_library(Conversion
  DynamicSizes.cpp
  FromArith.cpp
  FromLinalg.cpp
  ToArith.cpp
  ToLinalg.cpp
  LINK gk::Expand
)
