# Shared rather than a module, so that another plugin can link to its analysis.
add_library(Stalemate SHARED Plugin.cpp)
set_target_properties(Stalemate PROPERTIES PREFIX "")
target_link_libraries(Stalemate PRIVATE StalemateCodeGen)
