// The counts that a function of the profiled binary was compiled with. They go
// from the compiler into the binary, from there into the profile, and back to
// the compiler, which can then optimise the function as it did before.

#ifndef STALEMATE_PROFILE_BUILTCOUNTS_H
#define STALEMATE_PROFILE_BUILTCOUNTS_H

#include "stalemate/Profile/Profile.h"
#include "llvm/Support/Error.h"

namespace stalemate {

struct BuiltCounts {
  /// What told hot from cold in that build. It also gives the counts' scale.
  CountSummary Summary;
  SampleKind Samples = SampleKind::Branches;
  /// Conserved.
  Flow Counts;
  std::vector<IndirectCall> IndirectCalls;
  std::vector<ValueCount> Values;
};

/// Both take the function's graph, which the bytes leave out.
std::string encodeBuiltCounts(const BuiltCounts &Built, const Graph &Cfg);
llvm::Expected<BuiltCounts> decodeBuiltCounts(llvm::StringRef Bytes,
                                              const Graph &Cfg);

/// The summary that most of what ran was built with; there are several if
/// libraries had profiles of their own. Empty if nothing was built with one.
std::optional<CountSummary>
mainBuiltSummary(llvm::ArrayRef<FunctionProfile> Functions);

} // namespace stalemate

#endif
