gk_add_library(Codegen
  Machine.cpp
  Math/Arithmetic.cpp
  Math/Avx512.cpp
  Math/Conversion.cpp
  Math/ElementMath.cpp
  Math/Exponential.cpp
  Math/Logarithm.cpp
  Math/Power.cpp
  Math/Trigonometry.cpp
  Math/Vec.cpp
  LINK gk::Dialect)
