cmake_minimum_required(VERSION 3.20)
project(Project C CXX)

add_executable(app app.cpp)
add_library(archive STATIC part.c)
add_library(shared SHARED part.c)
target_compile_definitions(archive PRIVATE PART=inArchive)
target_compile_definitions(shared PRIVATE PART=inShared)
# Not named below, yet under LTO it generates the archive's code.
add_executable(bystander app.cpp)
target_link_libraries(app PRIVATE archive shared)
target_link_libraries(bystander PRIVATE archive shared)

find_package(Stalemate REQUIRED)
set(TARGETS app archive shared CACHE STRING "")
stalemate_optimize(TARGETS ${TARGETS} PROFILE "perf \"1,2\"/it's.prof" ${MORE})
