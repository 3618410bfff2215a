#include "stalemate/Profile/Profile.h"
#include "GraphBuilder.h"
#include "stalemate/Graph/Codec.h"
#include "llvm/ADT/Twine.h"
#include <map>

using namespace llvm;

namespace stalemate {

StringRef toString(SampleKind Kind) {
  switch (Kind) {
  case SampleKind::Exact:
    return "exact";
  case SampleKind::Branches:
    return "branches";
  case SampleKind::Plain:
    return "plain";
  }
  llvm_unreachable("all kinds are covered");
}

std::optional<SampleKind> parseSampleKind(StringRef Text) {
  for (SampleKind Kind :
       {SampleKind::Exact, SampleKind::Branches, SampleKind::Plain})
    if (Text == toString(Kind))
      return Kind;
  return std::nullopt;
}

std::string currentScheme() {
  return (SchemeName + "/" + Twine(unsigned{SchemeVersion})).str();
}

static void addIndirectCalls(std::vector<IndirectCall> &Into,
                             const std::vector<IndirectCall> &From) {
  Into.insert(Into.end(), From.begin(), From.end());
  std::map<std::pair<uint32_t, std::string>, uint64_t> Sums;
  for (const IndirectCall &Call : Into) {
    uint64_t &Sum = Sums[{Call.BlockId, Call.Callee}];
    Sum = SaturatingAdd(Sum, Call.Count);
  }
  Into.clear();
  for (const auto &[Site, Sum] : Sums)
    Into.push_back({Site.first, Sum, Site.second});
}

void addCounts(FunctionProfile &Into, const FunctionProfile &From) {
  GraphBuilder Builder(
      Into.Cfg, From.Cfg.Blocks.empty() ? 0 : From.Cfg.Blocks.front().Id);
  for (const Block &B : From.Cfg.Blocks) {
    Block &Sum = Builder.block(B.Id);
    GraphBuilder::add(Sum.Count, B.Count);
    if (!Sum.Hash)
      Sum.Hash = B.Hash;
  }
  for (const Edge &E : From.Cfg.Edges) {
    Edge &Sum = Builder.edge(From.Cfg.Blocks[E.Source].Id,
                             From.Cfg.Blocks[E.Target].Id);
    GraphBuilder::add(Sum.Count, E.Count);
  }
  addIndirectCalls(Into.IndirectCalls, From.IndirectCalls);
  Into.SampleCount = SaturatingAdd(Into.SampleCount, From.SampleCount);
}

} // namespace stalemate
