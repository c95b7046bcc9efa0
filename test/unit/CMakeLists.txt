find_package(GTest REQUIRED)
configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)

gk_add_unit_test(gk-expand-tests ProfileTest.cpp RegistryTest.cpp RulesTest.cpp
  LINK gk::Passes)
target_compile_definitions(gk-expand-tests PRIVATE
  GK_STORED_DIR="${PROJECT_SOURCE_DIR}/test/Stored/Inputs")
gk_add_unit_test(gk-math-tests CastAndIntegerTest.cpp Elementwise.cpp MachineTest.cpp MathTest.cpp
  MicrokernelTest.cpp LINK gk::Codegen)
gk_add_unit_test(gk-runtime-tests RuntimeTest.cpp LINK gk::Runtime)
gk_add_unit_test(gk-engine-tests EngineTest.cpp LINK gk::Compile)
