gk_add_library(Engine
  Call.cpp
  Emit.cpp
  Executable.cpp
  LoweredFunction.cpp
  Signature.cpp
  SplitCodegen.cpp
  LINK gk::Codegen gk::Runtime
)
