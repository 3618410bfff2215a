find_package(GTest)
find_package(Python3 COMPONENTS Interpreter)
find_program(STALEMATE_LIT NAMES lit llvm-lit HINTS "${LLVM_TOOLS_BINARY_DIR}")
if(NOT GTest_FOUND OR NOT Python3_FOUND OR NOT STALEMATE_LIT)
  message(WARNING "The tests need GoogleTest, Python 3 and lit, and are left out. "
                  "scripts/test installs them.")
  return()
endif()

# One program a room, from test/<Room>/*Test.cpp.
foreach(room Graph Profile Match Infer Layout Plan Binary Samples Report)
  file(GLOB sources CONFIGURE_DEPENDS "${room}/*Test.cpp")
  if(NOT sources)
    continue()
  endif()
  add_executable(${room}Tests ${sources})
  set_target_properties(${room}Tests PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
  target_include_directories(${room}Tests PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}")
  target_compile_definitions(${room}Tests PRIVATE
    STALEMATE_SAMPLE_DIR="${PROJECT_SOURCE_DIR}/../shared/data")
  # Optimising test code costs more time than it saves.
  target_compile_options(${room}Tests PRIVATE -O0)
  target_link_libraries(${room}Tests PRIVATE
    Stalemate${room} ${STALEMATE_LLVM_LIBRARIES} GTest::gtest_main)
  add_test(NAME ${room} COMMAND ${room}Tests)
endforeach()

configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
add_test(NAME Lit COMMAND "${STALEMATE_LIT}" -sv "${CMAKE_CURRENT_BINARY_DIR}")
