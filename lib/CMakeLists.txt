foreach(room Graph Profile Match Infer Layout Plan CodeGen Binary Samples)
  add_subdirectory(${room})
endforeach()
