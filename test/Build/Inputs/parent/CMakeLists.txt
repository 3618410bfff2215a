# The example, with Stalemate fetched rather than found.
cmake_minimum_required(VERSION 3.20)
project(Parent C CXX)

include(FetchContent)
FetchContent_Declare(Stalemate GIT_REPOSITORY "${URL}" GIT_TAG main)
FetchContent_MakeAvailable(Stalemate)

add_executable(app "${EXAMPLE}/app.c" "${EXAMPLE}/codec.c")
target_compile_options(app PRIVATE -O2)
stalemate_optimize(TARGETS app PROFILE "${CMAKE_BINARY_DIR}/app.prof" MIN_MATCH 99)

# Only to make the test quick: at -O0, parsing headers is most of the build.
target_precompile_headers(StalemateGraph PRIVATE
  <llvm/ADT/BitVector.h> <llvm/ADT/DenseSet.h> <llvm/ADT/StringExtras.h> <llvm/ADT/StringSet.h>
  <llvm/Support/CommandLine.h> <llvm/Support/Error.h> <llvm/Support/FileSystem.h>
  <llvm/Support/FormatVariadic.h> <llvm/Support/MemoryBuffer.h> <cmath> <map> <mutex>)
foreach(room Profile Match Infer Layout Plan Binary Samples Report)
  target_precompile_headers(Stalemate${room} REUSE_FROM StalemateGraph)
endforeach()
target_compile_options(stalemate PRIVATE -fPIC)
target_precompile_headers(stalemate REUSE_FROM StalemateGraph)
