# A subcommand registers itself: list its file here.
add_executable(stalemate
  Conversion.cpp
  Convert.cpp
  Main.cpp)
target_link_libraries(stalemate PRIVATE
  StalematePlan StalemateSamples ${STALEMATE_LLVM_LIBRARIES})
