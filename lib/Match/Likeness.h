// How alike two blocks are in themselves, whatever surrounds them.

#ifndef STALEMATE_LIB_MATCH_LIKENESS_H
#define STALEMATE_LIB_MATCH_LIKENESS_H

#include "stalemate/Match/BlockMatch.h"
#include <memory>

namespace stalemate {

/// Keys by which blocks can be paired on sight, if they are unique. A block may
/// have none, or several.
struct KeyLevel {
  using Keys = std::vector<std::pair<uint64_t, BlockIndex>>;
  Keys Old, New;
};

class Likeness {
public:
  static std::unique_ptr<Likeness> create(const Graph &Old, const Graph &New,
                                          MatchBasis Basis);
  virtual ~Likeness() = default;

  /// From 0 to 1; 1 only if nothing tells the two apart.
  virtual float of(BlockIndex Old, BlockIndex New) const = 0;
  /// Whether the blocks may well be one and the same, left untouched.
  virtual bool isIdentical(BlockIndex Old, BlockIndex New) const = 0;
  /// From the strongest key to the weakest.
  virtual std::vector<KeyLevel> keyLevels() const = 0;
};

} // namespace stalemate

#endif
