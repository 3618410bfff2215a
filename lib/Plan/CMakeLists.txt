stalemate_add_room(Plan SOURCES Clusters.cpp USES Infer Layout Profile)
