gk_add_library(Conversion
  FromArith.cpp
  FromLinalg.cpp
  ToArith.cpp
  ToLinalg.cpp
  LINK gk::Expand
)
