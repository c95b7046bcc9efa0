gk_add_library(Conversion
  DynamicSizes.cpp
  FromArith.cpp
  FromLinalg.cpp
  InPlace.cpp
  SizeAssertions.cpp
  ToArith.cpp
  ToLinalg.cpp
  LINK gk::Transforms
)
