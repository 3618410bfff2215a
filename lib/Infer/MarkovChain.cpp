#include "MarkovChain.h"
#include "llvm/ADT/STLExtras.h"
#include <map>
#include <set>

using namespace llvm;

namespace stalemate {

std::optional<MarkovChain> MarkovChain::create(const Graph &Cfg,
                                               size_t MaxSteps) {
  MarkovChain Chain;
  std::vector<std::map<BlockIndex, uint32_t>> In(Cfg.size()), Out(Cfg.size());
  uint32_t WeightCount = Cfg.size();
  auto Connect = [&](BlockIndex Source, BlockIndex Target) {
    if (Source == Target)
      return Source;
    auto [Slot, IsNew] = Out[Source].try_emplace(Target, WeightCount);
    if (IsNew)
      In[Target][Source] = WeightCount++;
    return Slot->second;
  };
  for (const Edge &E : Cfg.Edges)
    Chain.WeightOfEdge.push_back(Connect(E.Source, E.Target));

  auto Rank = [&](BlockIndex B) {
    return std::pair(In[B].size() * Out[B].size(), B);
  };
  std::set<std::pair<size_t, BlockIndex>> Remaining;
  for (BlockIndex B = 0; B < Cfg.size(); ++B)
    Remaining.insert(Rank(B));
  while (!Remaining.empty()) {
    const auto [Work, B] = Remaining.extract(Remaining.begin()).value();
    if (Chain.Bypasses.size() + Work > MaxSteps)
      return std::nullopt;
    const auto Begin = static_cast<uint32_t>(Chain.Links.size());
    for (const auto &[Other, Weight] :
         concat<const std::pair<const BlockIndex, uint32_t>>(In[B], Out[B])) {
      Chain.Links.push_back({Other, Weight});
      Remaining.erase(Rank(Other));
    }
    const auto End = static_cast<uint32_t>(Chain.Links.size());
    const Step Next{B, Begin, static_cast<uint32_t>(Begin + In[B].size()), End};
    Chain.Steps.push_back(Next);

    for (const Link &From : Chain.links(Next.In, Next.Out)) {
      Out[From.Other].erase(B);
      for (const Link &To : Chain.links(Next.Out, Next.End))
        Chain.Bypasses.push_back(Connect(From.Other, To.Other));
    }
    for (const Link &To : Chain.links(Next.Out, Next.End))
      In[To.Other].erase(B);
    for (const Link &Neighbour : Chain.links(Begin, End))
      Remaining.insert(Rank(Neighbour.Other));
  }
  Chain.Weights.resize(WeightCount);
  return Chain;
}

void MarkovChain::setProbabilities(ArrayRef<double> Probabilities) {
  // A little leaks out of every block, so that an endless loop ends.
  constexpr double Retained = 1 - 1e-9;
  fill(Weights, 0);
  for (auto [Weight, Probability] : zip_equal(WeightOfEdge, Probabilities))
    Weights[Weight] += Probability * Retained;

  const uint32_t *Bypass = Bypasses.data();
  for (const Step &S : Steps) {
    const double Stays = Weights[S.Block] = 1 / (1 - Weights[S.Block]);
    for (const Link &From : links(S.In, S.Out)) {
      const double Arrivals = Weights[From.Weight] * Stays;
      for (const Link &To : links(S.Out, S.End))
        Weights[*Bypass++] += Arrivals * Weights[To.Weight];
    }
  }
}

void MarkovChain::solveVisits(MutableArrayRef<double> Counts) const {
  for (const Step &S : Steps)
    for (const Link &To : links(S.Out, S.End))
      Counts[To.Other] +=
          Counts[S.Block] * Weights[S.Block] * Weights[To.Weight];
  for (const Step &S : reverse(Steps)) {
    for (const Link &From : links(S.In, S.Out))
      Counts[S.Block] += Counts[From.Other] * Weights[From.Weight];
    Counts[S.Block] *= Weights[S.Block];
  }
}

void MarkovChain::solveValues(MutableArrayRef<double> Rewards) const {
  for (const Step &S : Steps)
    for (const Link &From : links(S.In, S.Out))
      Rewards[From.Other] +=
          Rewards[S.Block] * Weights[S.Block] * Weights[From.Weight];
  for (const Step &S : reverse(Steps)) {
    for (const Link &To : links(S.Out, S.End))
      Rewards[S.Block] += Rewards[To.Other] * Weights[To.Weight];
    Rewards[S.Block] *= Weights[S.Block];
  }
}

} // namespace stalemate
