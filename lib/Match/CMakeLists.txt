stalemate_add_room(Match
  SOURCES BlockMatch.cpp BodyIndex.cpp FindByBody.cpp FindByName.cpp Likeness.cpp
          NameFeatures.cpp PairScorer.cpp StructuralMatch.cpp Surroundings.cpp
  USES Profile)
