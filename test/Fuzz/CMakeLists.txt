add_library(FuzzHarnesses STATIC ProfileHarnesses.cpp Promises.cpp SampleHarnesses.cpp)
set_target_properties(FuzzHarnesses PROPERTIES UNITY_BUILD ON)
target_link_libraries(FuzzHarnesses PUBLIC
  StalematePlan StalemateSamples ${STALEMATE_LLVM_LIBRARIES})

stalemate_add_unit_tests(Fuzz FuzzHarnesses)

# scripts/fuzz builds this, in a tree that is instrumented throughout.
if(CMAKE_CXX_FLAGS MATCHES "fuzzer-no-link")
  add_executable(stalemate-fuzzer Fuzzer.cpp)
  target_link_libraries(stalemate-fuzzer PRIVATE FuzzHarnesses -fsanitize=fuzzer)
endif()
