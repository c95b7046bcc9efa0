add_executable(gk-opt gk-opt/gk-opt.cpp)
target_link_libraries(gk-opt PUBLIC gk::Passes)
gk_use_mlir(gk-opt)
# CMake's -fPIE would not match the precompiled header.
target_compile_options(gk-opt PRIVATE -fPIC)
