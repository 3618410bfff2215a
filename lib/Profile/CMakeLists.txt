stalemate_add_room(Profile
  SOURCES FunctionParser.cpp Index.cpp Profile.cpp Scanner.cpp Writer.cpp
  USES Graph)
