stalemate_add_room(Samples
  SOURCES Attribution.cpp BlockCounter.cpp Callgrind.cpp CallgrindObjects.cpp
          FunctionCounts.cpp Lines.cpp Recording.cpp
  USES Binary Infer Profile)
