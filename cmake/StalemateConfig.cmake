# What find_package(Stalemate) reads. It gives Stalemate::Plugin,
# Stalemate::Tool and stalemate_optimize().

include("${CMAKE_CURRENT_LIST_DIR}/StalemateTargets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/StalemateOptimize.cmake")
