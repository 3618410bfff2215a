#include "stalemate/Profile/CountPairs.h"
#include <map>

using namespace llvm;

namespace stalemate {

CountPairs::CountPairs(const FunctionProfile &Now,
                       const FunctionProfile &Then) {
  auto Add = [&](std::optional<uint64_t> X, std::optional<uint64_t> Y) {
    OfFlow.push_back({static_cast<double>(X.value_or(0)),
                      static_cast<double>(Y.value_or(0))});
  };
  Add(Now.Cfg.Blocks[EntryBlock].Count, Then.Cfg.Blocks[EntryBlock].Count);
  for (auto [X, Y] : zip_equal(Now.Cfg.Edges, Then.Cfg.Edges))
    Add(X.Count, Y.Count);

  std::map<std::tuple<uint32_t, uint32_t, StringRef, int, uint64_t>, CountPair>
      Values;
  for (const auto &[Function, Side] :
       {std::pair(&Now, &CountPair::Now), std::pair(&Then, &CountPair::Then)}) {
    for (const IndirectCall &Call : Function->IndirectCalls)
      Values[{Call.BlockId, Call.Ordinal, Call.Callee, 0, 0}].*Side +=
          static_cast<double>(Call.Count);
    for (const ValueCount &Seen : Function->Values)
      Values[{Seen.BlockId, Seen.Ordinal, "", Seen.Kind, Seen.Value}].*Side +=
          static_cast<double>(Seen.Count);
  }
  append_range(OfValues, make_second_range(Values));
}

} // namespace stalemate
