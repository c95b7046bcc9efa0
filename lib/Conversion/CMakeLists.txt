gk_add_library(Conversion
  ArgReduction.cpp
  ControlFlow.cpp
  DynamicSizes.cpp
  FromArith.cpp
  FromLinalg.cpp
  FromStablehlo.cpp
  FromStructured.cpp
  FromTensor.cpp
  Importer.cpp
  IndexSpace.cpp
  InPlace.cpp
  SizeAssertions.cpp
  ToArith.cpp
  ToLinalg.cpp
  Windows.cpp
  LINK gk::Transforms
)
