# A second plugin, which uses Stalemate's weights. docs/builds.md runs it.
cmake_minimum_required(VERSION 3.20)
project(HottestCall C CXX)

find_package(Stalemate REQUIRED)
get_target_property(major Stalemate::Plugin STALEMATE_LLVM_MAJOR)
find_package(LLVM REQUIRED CONFIG HINTS /usr/lib/llvm-${major})

# LLVM's own symbols come from the program that loads the plugin.
add_library(HottestCall MODULE HottestCall.cpp)
set_target_properties(HottestCall PROPERTIES PREFIX "")
target_link_libraries(HottestCall PRIVATE Stalemate::Plugin)
target_include_directories(HottestCall SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
if(NOT LLVM_ENABLE_RTTI)
  target_compile_options(HottestCall PRIVATE -fno-rtti)
endif()
