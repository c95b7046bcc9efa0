gk_add_executable(gk-opt gk-opt/gk-opt.cpp LINK gk::Passes)
