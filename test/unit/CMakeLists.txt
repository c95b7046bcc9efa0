find_package(GTest REQUIRED)

add_executable(gk-expand-tests RegistryTest.cpp)
target_link_libraries(gk-expand-tests PUBLIC gk::Expand GTest::gtest_main)
gk_use_mlir(gk-expand-tests)
# CMake's -fPIE would not match the precompiled header.
target_compile_options(gk-expand-tests PRIVATE -fPIC)
