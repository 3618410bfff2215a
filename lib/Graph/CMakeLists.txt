stalemate_add_room(Graph SOURCES Codec.cpp Graph.cpp Names.cpp)
