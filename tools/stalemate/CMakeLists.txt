# A subcommand registers itself: list its file here.
add_executable(stalemate
  Conversion.cpp
  Convert.cpp
  Main.cpp
  Merge.cpp
  Perf.cpp
  Programs.cpp
  Record.cpp
  RecordExact.cpp)
target_link_libraries(stalemate PRIVATE
  StalematePlan StalemateSamples ${STALEMATE_LLVM_LIBRARIES})
