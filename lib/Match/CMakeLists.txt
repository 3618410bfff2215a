stalemate_add_room(Match
  SOURCES BlockMatch.cpp BodyIndex.cpp FindByBody.cpp FindByName.cpp Likeness.cpp
          PairScorer.cpp StructuralMatch.cpp Surroundings.cpp
  USES Profile)
