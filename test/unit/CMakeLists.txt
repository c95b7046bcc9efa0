find_package(GTest REQUIRED)

gk_add_unit_test(gk-expand-tests RegistryTest.cpp LINK gk::Expand)
