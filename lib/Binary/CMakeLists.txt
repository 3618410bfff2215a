stalemate_add_room(Binary SOURCES Binary.cpp Loader.cpp Records.cpp USES Graph)
