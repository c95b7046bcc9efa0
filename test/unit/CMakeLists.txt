find_package(GTest REQUIRED)
configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)

gk_add_unit_test(gk-expand-tests RegistryTest.cpp LINK gk::Passes)
gk_add_unit_test(gk-math-tests CastAndIntegerTest.cpp Elementwise.cpp MachineTest.cpp MathTest.cpp
  LINK gk::Codegen)
gk_add_unit_test(gk-runtime-tests RuntimeTest.cpp LINK gk::Runtime)
gk_add_unit_test(gk-engine-tests EngineTest.cpp LINK gk::Compile)
