gk_add_library(Interpreter
  Arithmetic.cpp
  Compare.cpp
  Dense.cpp
  Elements.cpp
  Interpreter.cpp
  Composites/Activation.cpp
  Composites/Arithmetic.cpp
  Composites/Gradient.cpp
  Composites/Layer.cpp
  Composites/Layout.cpp
  Composites/Lookup.cpp
  Composites/Norm.cpp
  Composites/Pool.cpp
  Composites/Reduction.cpp
  Composites/Shape.cpp
  Composites/Training.cpp
  Primitives/Elementwise.cpp
  Primitives/Sizes.cpp
  Primitives/Structural.cpp
  LINK gk::Dialect gk::Runtime
)
gk_optimise(TARGET gkInterpreter)
