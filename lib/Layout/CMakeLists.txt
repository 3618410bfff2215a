stalemate_add_room(Layout SOURCES Layout.cpp USES Graph)
