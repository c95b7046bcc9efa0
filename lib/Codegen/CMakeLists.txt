gk_add_library(Codegen
  Machine.cpp
  LINK gk::Dialect)
