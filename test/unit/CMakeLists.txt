find_package(GTest REQUIRED)
configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)

gk_add_unit_test(gk-expand-tests RegistryTest.cpp LINK gk::Expand)
