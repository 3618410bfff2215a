#include "stalemate/Profile/Profile.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"
#include <array>

using namespace llvm;

namespace stalemate {

ArrayRef<uint32_t> CountSummary::shares() {
  static constexpr std::array<uint32_t, 12> Shares = {
      100000, 300000, 500000, 700000, 800000, 900000,
      950000, 990000, 999000, 999900, 999990, 999999};
  return Shares;
}

uint64_t CountSummary::leastCount(uint32_t PerMillion) const {
  const auto Found = find_if(Cutoffs, [&](const Cutoff &Each) {
    return Each.PerMillion == PerMillion;
  });
  assert(Found != Cutoffs.end() && "the summary has that share");
  return Found->LeastCount;
}

CountSummary CountSummary::of(ArrayRef<FunctionProfile> Functions) {
  CountSummary Summary;
  std::vector<uint64_t> Counts;
  long double Total = 0;
  for (const FunctionProfile &Function : Functions) {
    Summary.Functions += !Function.IsIdle;
    for (auto [Index, B] : enumerate(Function.Cfg.Blocks)) {
      const uint64_t Count = Counts.emplace_back(B.Count.value_or(0));
      Total += Count;
      Summary.Total = SaturatingAdd(Summary.Total, Count);
      Summary.MaxBlock = std::max(Summary.MaxBlock, Count);
      if (Index == EntryBlock)
        Summary.MaxEntry = std::max(Summary.MaxEntry, Count);
    }
  }
  Summary.Blocks = Counts.size();
  sort(Counts, std::greater<>());
  size_t Taken = 0;
  long double Covered = 0;
  for (const uint32_t Share : shares()) {
    for (; Taken < Counts.size() && Covered * 1000000 < Total * Share; ++Taken)
      Covered += Counts[Taken];
    Summary.Cutoffs.push_back({Share, Taken ? Counts[Taken - 1] : 0, Taken});
  }
  return Summary;
}

} // namespace stalemate
