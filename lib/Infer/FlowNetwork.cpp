// A minimum-cost circulation, solved by LEMON's network simplex. A block is an
// arc between two nodes of its own, and a hub joins the exits to the entry. A
// price is convex, so it is two parallel arcs: one that pays for flow up to the
// target, and one that charges for the rest.

#include "FlowNetwork.h"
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
    for (unsigned I = 0; I < Nodes; ++I)
      Net.addNode();
  }

  /// Links are numbered in the order in which they are added.
  void addLink(unsigned From, unsigned To, const Price &Cost) {
    constexpr int64_t Unbounded = INT64_MAX;
    FirstArcs.push_back(Net.arcNum());
    if (Cost.Target > 0)
      addArc(From, To, static_cast<int64_t>(Cost.Target), -Cost.Under);
    addArc(From, To, Unbounded, Cost.Over);
    Lower[Network::arcFromId(FirstArcs.back())] = Cost.IsRequired;
  }

  /// The flow on each link. There always is one: every block lies on a cycle
  /// through the hub, and no unbounded arc pays.
  std::vector<uint64_t> solve() {
    lemon::NetworkSimplex<Network, int64_t, int64_t> Solver(Net);
    Solver.lowerMap(Lower).upperMap(Upper).costMap(Costs).run();
    std::vector<uint64_t> Flows(FirstArcs.size());
    FirstArcs.push_back(Net.arcNum());
    for (size_t Link = 0; Link < Flows.size(); ++Link)
      for (int Arc = FirstArcs[Link]; Arc < FirstArcs[Link + 1]; ++Arc)
        Flows[Link] += Solver.flow(Network::arcFromId(Arc));
    return Flows;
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
  std::vector<int> FirstArcs;
};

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
  auto Top = [](BlockIndex B) { return 2 * B; };
  auto Bottom = [](BlockIndex B) { return 2 * B + 1; };
  const unsigned Hub = 2 * Cfg.size();
  Circulation Network(Hub + 1);
  for (BlockIndex B = 0; B < Cfg.size(); ++B)
    Network.addLink(Top(B), Bottom(B), BlockPrices[B]);
  for (auto [E, Cost] : zip_equal(Cfg.Edges, EdgePrices))
    Network.addLink(Bottom(E.Source), Top(E.Target), Cost);
  // Dearer than a guess and cheaper than an observation, so that flow ends in
  // mid-function only where it was seen to.
  constexpr int64_t IrregularEnd = 400;
  for (BlockIndex B = 0; B < Cfg.size(); ++B) {
    if (Ends.MayStart[B])
      Network.addLink(Hub, Top(B), {0, 0, B == EntryBlock ? 0 : IrregularEnd});
    if (Ends.MayStop[B])
      Network.addLink(Bottom(B), Hub,
                      {0, 0, Cfg.Blocks[B].Out.empty() ? 0 : IrregularEnd});
  }

  std::vector<uint64_t> Flows = Network.solve();
  ArrayRef<uint64_t> Links = Flows;
  return {Links.take_front(Cfg.size()).vec(),
          Links.slice(Cfg.size(), Cfg.Edges.size()).vec()};
}

} // namespace stalemate
