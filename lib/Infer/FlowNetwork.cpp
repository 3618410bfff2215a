// A minimum-cost circulation, solved by LEMON's network simplex. A block is an
// arc between two nodes of its own, and a hub joins the exits to the entry. A
// price is convex, so it is two parallel arcs: one that pays for flow up to the
// target, and one that charges for the rest.

#include "FlowNetwork.h"
#include "Routes.h"
#include "llvm/ADT/STLExtras.h"
#include <lemon/network_simplex.h>
#include <lemon/smart_graph.h>

using namespace llvm;

namespace stalemate {
namespace {

std::vector<bool> reachable(const Graph &Cfg, std::vector<BlockIndex> Work,
                            bool Forward) {
  std::vector<bool> Seen(Cfg.size());
  for (BlockIndex B : Work)
    Seen[B] = true;
  while (!Work.empty()) {
    const Block &B = Cfg.Blocks[Work.back()];
    Work.pop_back();
    for (EdgeIndex E : Forward ? B.Out : B.In) {
      BlockIndex Next = Forward ? Cfg.Edges[E].Target : Cfg.Edges[E].Source;
      if (!Seen[Next]) {
        Seen[Next] = true;
        Work.push_back(Next);
      }
    }
  }
  return Seen;
}

class Circulation {
public:
  using Network = lemon::SmartDigraph;

  explicit Circulation(unsigned Nodes) {
    constexpr int ArcsPerNode = 3;
    Net.reserveNode(static_cast<int>(Nodes));
    Net.reserveArc(ArcsPerNode * static_cast<int>(Nodes));
    for (unsigned I = 0; I < Nodes; ++I)
      Net.addNode();
  }

  /// solve() adds the link's flow to `*Count`, if there is one.
  void addLink(unsigned From, unsigned To, const Price &Cost,
               uint64_t *Count = nullptr) {
    constexpr int64_t Unbounded = INT64_MAX;
    int First = Net.arcNum();
    if (Cost.Target > 0)
      addArc(From, To, static_cast<int64_t>(Cost.Target), -Cost.Under);
    addArc(From, To, Unbounded, Cost.Over);
    Lower[Network::arcFromId(First)] = Cost.IsRequired;
    Counts.resize(Net.arcNum(), Count);
  }

  /// There always is a solution: every required link lies on a cycle through
  /// the hub, and no unbounded arc pays.
  void solve() {
    lemon::NetworkSimplex<Network, int64_t, int64_t> Solver(Net);
    Solver.lowerMap(Lower).upperMap(Upper).costMap(Costs).run();
    for (auto [Arc, Count] : enumerate(Counts))
      if (Count)
        *Count += Solver.flow(Network::arcFromId(static_cast<int>(Arc)));
  }

private:
  void addArc(unsigned From, unsigned To, int64_t Capacity, int64_t Cost) {
    Network::Arc Arc = Net.addArc(Network::nodeFromId(static_cast<int>(From)),
                                  Network::nodeFromId(static_cast<int>(To)));
    Lower[Arc] = 0;
    Upper[Arc] = Capacity;
    Costs[Arc] = Cost;
  }

  Network Net;
  Network::ArcMap<int64_t> Lower{Net}, Upper{Net}, Costs{Net};
  /// By arc.
  std::vector<uint64_t *> Counts;
};

/// The blocks that are worth solving for: those where flow is wanted, their
/// successors, and a way into and out of each. Most of a function is none of
/// these.
std::vector<bool> blocksInPlay(const Graph &Cfg, const Terminals &Ends,
                               ArrayRef<Price> BlockPrices,
                               ArrayRef<Price> EdgePrices) {
  auto IsWanted = [](const Price &Cost) {
    return Cost.Target > 0 || Cost.IsRequired;
  };
  std::vector<bool> InPlay(Cfg.size());
  Flow Wanted;
  for (auto [B, Cost] : enumerate(BlockPrices))
    InPlay[B] = IsWanted(Cost);
  for (auto [E, Cost] : zip_equal(Cfg.Edges, EdgePrices)) {
    Wanted.Edges.push_back(IsWanted(Cost));
    if (IsWanted(Cost) || IsWanted(BlockPrices[E.Source]))
      InPlay[E.Source] = InPlay[E.Target] = true;
  }
  for (const Routes &Ways :
       {Routes(Cfg, Wanted, Ends.MayStart, Routes::FromRoots),
        Routes(Cfg, Wanted, Ends.MayStop, Routes::ToRoots)})
    for (BlockIndex B : reverse(Ways.Order))
      if (InPlay[B])
        InPlay[Ways.Parent[B]] = true;
  return InPlay;
}

} // namespace

Terminals::Terminals(const Graph &Cfg) {
  std::vector<BlockIndex> Exits;
  for (BlockIndex B = 0; B < Cfg.size(); ++B)
    if (Cfg.Blocks[B].Out.empty())
      Exits.push_back(B);
  MayStart = reachable(Cfg, {EntryBlock}, /*Forward=*/true);
  MayStart.flip();
  MayStart[EntryBlock] = true;
  MayStop = reachable(Cfg, Exits, /*Forward=*/false);
  MayStop.flip();
  for (BlockIndex Exit : Exits)
    MayStop[Exit] = true;
}

bool Terminals::conserves(const Graph &Cfg, const Flow &Counts) const {
  auto Balances = [&](uint64_t Count, ArrayRef<EdgeIndex> Edges, bool IsOpen) {
    for (EdgeIndex E : Edges) {
      if (Counts.Edges[E] > Count)
        return false;
      Count -= Counts.Edges[E];
    }
    return Count == 0 || IsOpen;
  };
  for (BlockIndex B = 0; B < Cfg.size(); ++B)
    if (!Balances(Counts.Blocks[B], Cfg.Blocks[B].In, MayStart[B]) ||
        !Balances(Counts.Blocks[B], Cfg.Blocks[B].Out, MayStop[B]))
      return false;
  return true;
}

Flow cheapestFlow(const Graph &Cfg, const Terminals &Ends,
                  ArrayRef<Price> BlockPrices, ArrayRef<Price> EdgePrices) {
  std::vector<bool> InPlay = blocksInPlay(Cfg, Ends, BlockPrices, EdgePrices);
  constexpr unsigned Hub = 0;
  unsigned Nodes = Hub + 1;
  std::vector<unsigned> Top(Cfg.size());
  for (BlockIndex B = 0; B < Cfg.size(); ++B)
    if (InPlay[B])
      Top[B] = std::exchange(Nodes, Nodes + 2);
  auto Bottom = [&](BlockIndex B) { return Top[B] + 1; };

  Flow Counts{std::vector<uint64_t>(Cfg.size()),
              std::vector<uint64_t>(Cfg.Edges.size())};
  Circulation Network(Nodes);
  for (BlockIndex B = 0; B < Cfg.size(); ++B) {
    if (!InPlay[B])
      continue;
    Network.addLink(Top[B], Bottom(B), BlockPrices[B], &Counts.Blocks[B]);
    for (EdgeIndex E : Cfg.Blocks[B].Out)
      if (BlockIndex Next = Cfg.Edges[E].Target; InPlay[Next])
        Network.addLink(Bottom(B), Top[Next], EdgePrices[E], &Counts.Edges[E]);
    // Dearer than a guess and cheaper than an observation, so that flow ends in
    // mid-function only where it was seen to.
    constexpr int64_t IrregularEnd = 400;
    if (Ends.MayStart[B])
      Network.addLink(Hub, Top[B], {0, 0, B == EntryBlock ? 0 : IrregularEnd});
    if (Ends.MayStop[B])
      Network.addLink(Bottom(B), Hub,
                      {0, 0, Cfg.Blocks[B].Out.empty() ? 0 : IrregularEnd});
  }
  Network.solve();
  return Counts;
}

} // namespace stalemate
