stalemate_add_room(Profile
  SOURCES BuiltCounts.cpp CountPairs.cpp FunctionParser.cpp Index.cpp Profile.cpp Scanner.cpp
          SearchIndex.cpp Summary.cpp Trimming.cpp Writer.cpp
  USES Graph)
