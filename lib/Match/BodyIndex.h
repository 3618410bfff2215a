// Finds profiled functions by what they contain.

#ifndef STALEMATE_LIB_MATCH_BODYINDEX_H
#define STALEMATE_LIB_MATCH_BODYINDEX_H

#include "stalemate/Match/BlockMatch.h"
#include "stalemate/Profile/Index.h"

namespace stalemate {

/// How much of two bodies is common, ignoring their edges; each from 0 to 1.
struct Overlap {
  /// The shares of today's body and of the profiled one that the other has too.
  double OfNew = 0;
  double OfOld = 0;

  double mutual() const {
    return OfNew + OfOld > 0 ? 2 * OfNew * OfOld / (OfNew + OfOld) : 0;
  }
};

Overlap overlap(const Graph &Old, const Graph &New);

/// What is left of a C++ name without namespaces, template arguments and
/// signature; a C name as it is.
std::string baseName(llvm::StringRef Symbol);

class BodyIndex {
public:
  struct Hit {
    EntryIndex Entry;
    /// The blocks in common, each divided among the functions that have it.
    double Votes;
  };

  explicit BodyIndex(const ProfileIndex &Index);

  /// The functions that share rare blocks with `Cfg`, most votes first.
  std::vector<Hit> sharing(const Graph &Cfg) const;
  /// The functions with this baseName(); none if they are too many to compare.
  std::vector<EntryIndex> named(llvm::StringRef Base) const;
  /// The profile is larger than what is indexed.
  bool isPartial() const { return IsPartial; }

private:
  using Posting = std::pair<uint32_t, EntryIndex>;
  static llvm::ArrayRef<Posting> find(llvm::ArrayRef<Posting> Postings,
                                      uint32_t Key);

  std::vector<Posting> Bodies, BaseNames;
  bool IsPartial = false;
};

} // namespace stalemate

#endif
