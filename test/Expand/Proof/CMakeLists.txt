find_package(GTest REQUIRED)

gk_add_unit_test(gk-proof-tests AlternativesTest.cpp Instance.cpp ProofTest.cpp LINK gk::Harness)
target_compile_definitions(gk-proof-tests PRIVATE GK_PROOF_DIR="${CMAKE_CURRENT_SOURCE_DIR}")
