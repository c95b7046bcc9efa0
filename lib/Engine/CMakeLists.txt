gk_add_library(Engine
  Call.cpp
  Emit.cpp
  Executable.cpp
  Link.cpp
  Load.cpp
  LoweredFunction.cpp
  Signature.cpp
  SpareLanes.cpp
  SplitCodegen.cpp
  Types.cpp
  LINK gk::Codegen gk::Runtime
)
