foreach(room Graph Profile Match Infer Layout Plan CodeGen Binary Samples Report)
  add_subdirectory(${room})
endforeach()
