// A mark that the optimiser dropped is unknown, not zero. It may be dropped in
// one inlined copy and kept in another, so each machine function's copies get a
// flow of their own, and the flows are added up.

#include "MarkCounts.h"
#include "stalemate/Graph/Names.h"
#include "stalemate/Profile/Writer.h"

using namespace llvm;

namespace stalemate {

namespace {

/// What one machine function tells of one IR graph, summed over its copies.
struct Copies {
  std::vector<std::optional<uint64_t>> Blocks;
  /// Only those that the blocks leave open, and that were seen to be taken.
  std::map<EdgeIndex, uint64_t> Edges;
};

/// How often an edge was taken, of the times that its source ran.
struct Odds {
  double Taken = 0, Total = 0;

  /// Returns false if these copies do not tell.
  bool add(const Copies &Counts, const Edge &E, bool IsAgainst) {
    const std::optional<uint64_t> Source = Counts.Blocks[E.Source],
                                  Target = Counts.Blocks[E.Target];
    if (!Source || !Target)
      return false;
    const uint64_t Along = std::min(*Source, *Target);
    Taken += static_cast<double>(IsAgainst ? *Source - Along : Along);
    Total += static_cast<double>(*Source);
    return true;
  }
};

/// The shape and callees of a block, and the sense of the branch to it.
using Arm = std::tuple<uint16_t, uint16_t, uint8_t>;

class MarkCounter {
public:
  explicit MarkCounter(IrCounts &Into) : Into(Into) {}

  /// `Machine` is null if the function was not seen to run.
  void addFunction(const BinaryFunction &Code, const FunctionProfile *Machine);
  void finish();

private:
  void addCall(const Mark &Site, StringRef Callee, uint64_t Count);

  IrCounts &Into;
  std::map<uint64_t, std::vector<Copies>> Seen;
  /// By IR function.
  std::map<uint64_t, FunctionProfile> Calls;
};

} // namespace

/// By the ID of a machine block, the IR blocks whose marks it holds, in order.
using MarksByBlock = std::map<uint32_t, SmallVector<BlockIndex, 2>>;

/// Where two blocks both branch to the same two, the counts of the four do not
/// tell those of the edges. The machine edges from one mark to the next do.
static std::map<EdgeIndex, uint64_t>
countOpenEdges(const Graph &Ir, const Graph &Machine,
               const DenseMap<uint64_t, BlockIndex> &IndexOfId,
               const MarksByBlock &Marks) {
  std::map<EdgeIndex, uint64_t> Counts;
  auto Add = [&](BlockIndex From, BlockIndex To,
                 std::optional<uint64_t> Count) {
    if (Ir.Blocks[From].Out.size() > 1 && Ir.Blocks[To].In.size() > 1 &&
        Count.value_or(0) > 0)
      if (const std::optional<EdgeIndex> E = Ir.findEdge(From, To))
        addTo(Counts[*E], *Count);
  };
  for (const auto &[Id, Held] : Marks) {
    const Block &Own = Machine.Blocks[IndexOfId.at(Id)];
    for (auto [From, To] : zip(Held, drop_begin(Held)))
      Add(From, To, Own.Count);
    // One IR block may have become several, of which the first has the mark.
    constexpr size_t MaxParts = 8;
    SmallVector<const Block *, MaxParts> Parts = {&Own};
    for (size_t Next = 0; Next < Parts.size(); ++Next)
      for (const EdgeIndex E : Parts[Next]->Out) {
        const Block &Target = Machine.Blocks[Machine.Edges[E].Target];
        if (const auto Found = Marks.find(Target.Id); Found != Marks.end())
          Add(Held.back(), Found->second.front(), Machine.Edges[E].Count);
        else if (Target.In.size() == 1 && Parts.size() < MaxParts)
          Parts.push_back(&Target);
      }
  }
  return Counts;
}

/// When a loop is replaced, as by `memset`, a copy of its first test stays in
/// front of it. That mark alone would say that the loop made no trips.
static void forgetReplacedLoops(const Graph &Cfg, Copies &Counts) {
  constexpr size_t MaxLoopSize = 16;
  const auto Known = Counts.Blocks;
  for (auto [Header, Own] : enumerate(Cfg.Blocks)) {
    if (Own.In.size() < 2 || Known[Header].value_or(0) == 0)
      continue;
    SmallVector<BlockIndex, MaxLoopSize> Unmarked = {BlockIndex(Header)};
    for (size_t Next = 0; Next < Unmarked.size(); ++Next)
      for (const EdgeIndex E : Cfg.Blocks[Unmarked[Next]].Out)
        if (const BlockIndex To = Cfg.Edges[E].Target;
            !Known[To] && Unmarked.size() < MaxLoopSize &&
            !is_contained(Unmarked, To))
          Unmarked.push_back(To);
    bool HasUnmarkedTrip = false;
    uint64_t Entries = 0;
    for (const EdgeIndex E : Own.In)
      if (const BlockIndex From = Cfg.Edges[E].Source;
          is_contained(Unmarked, From))
        HasUnmarkedTrip = true;
      else
        addTo(Entries, Known[From].value_or(0));
    if (HasUnmarkedTrip && Known[Header] <= Entries)
      Counts.Blocks[Header].reset();
  }
}

void MarkCounter::addCall(const Mark &Site, StringRef Callee, uint64_t Count) {
  if (Count > 0 && isWritableName(Callee))
    Calls[Site.Function].IndirectCalls.push_back(
        {Site.At.Block, Count, stableName(Callee).str(), Site.At.Ordinal});
}

void MarkCounter::addFunction(const BinaryFunction &Code,
                              const FunctionProfile *Machine) {
  DenseMap<uint64_t, BlockIndex> IndexOfId;
  std::multimap<std::pair<uint32_t, uint32_t>, const IndirectCall *> Targets;
  if (Machine) {
    for (auto [Index, B] : enumerate(Machine->Cfg.Blocks))
      IndexOfId[B.Id] = Index;
    for (const IndirectCall &Call : Machine->IndirectCalls)
      Targets.insert({{Call.BlockId, Call.Ordinal}, &Call});
  }
  std::map<uint64_t, Copies> Own;
  std::map<uint64_t, MarksByBlock> InOrder;
  for (const auto &[BlockId, Copy] : Code.Marks) {
    IrCounts::Function *Ir = Into.find(Copy.Function);
    if (!Ir || Copy.At.Block >= Ir->Counts.Cfg.size())
      continue;
    Ir->IsObservable |= Copy.At.Block == EntryBlock;
    if (!Machine || !IndexOfId.contains(BlockId))
      continue;
    const uint64_t Count =
        Machine->Cfg.Blocks[IndexOfId.at(BlockId)].Count.value_or(0);
    if (Copy.Kind == Mark::BlockRan) {
      std::vector<std::optional<uint64_t>> &Blocks = Own[Copy.Function].Blocks;
      Blocks.resize(Ir->Counts.Cfg.size());
      InOrder[Copy.Function][BlockId].push_back(Copy.At.Block);
      auto &Sum = Blocks[Copy.At.Block];
      Sum = SaturatingMultiplyAdd<uint64_t>(Count, std::max(Copy.Detail, 1U),
                                            Sum.value_or(0));
    } else if (Copy.Kind == Mark::CallsDirectly) {
      addCall(Copy, Into.nameOf(Copy.Detail), Count);
    } else {
      for (const auto &[Place, Call] :
           make_range(Targets.equal_range({BlockId, Copy.Detail})))
        addCall(Copy, Call->Callee, Call->Count);
    }
  }
  for (auto &[Id, Counts] : Own)
    if (any_of(Counts.Blocks,
               [](auto Count) { return Count.value_or(0) > 0; })) {
      Counts.Edges = countOpenEdges(Into.find(Id)->Counts.Cfg, Machine->Cfg,
                                    IndexOfId, InOrder[Id]);
      forgetReplacedLoops(Into.find(Id)->Counts.Cfg, Counts);
      Seen[Id].push_back(std::move(Counts));
    }
}

/// Whether the edge is one of two, and the only way into its block.
static bool leadsToArm(const Graph &Cfg, const Edge &E) {
  return Cfg.Blocks[E.Source].Out.size() == 2 &&
         Cfg.Blocks[E.Target].In.size() == 1;
}

static Arm armOf(const Graph &Cfg, const Edge &E) {
  const Fingerprint &Print = Cfg.Blocks[E.Target].Print;
  return {Print.Shape, Print.Code, E.Label};
}

static void addLookAlikes(const Graph &Cfg, ArrayRef<Copies> All,
                          std::map<Arm, Odds> &LookAlikes) {
  for (const Edge &E : Cfg.Edges)
    if (leadsToArm(Cfg, E))
      for (const Copies &Counts : All)
        LookAlikes[armOf(Cfg, E)].add(Counts, E, /*IsAgainst=*/false);
}

/// How each branch went in the copies that tell. If none does, the function
/// that it came from may have been called after all, and not inlined. Then it
/// goes as the branches to equal blocks go, or else by its prior.
static std::vector<double>
commonProbabilities(const Graph &Cfg, ArrayRef<Copies> All,
                    const std::map<Arm, Odds> &LookAlikes) {
  std::vector<double> Probabilities = Cfg.priorProbabilities();
  for (const Block &B : Cfg.Blocks) {
    if (B.Out.size() != 2)
      continue;
    Odds First;
    for (const Copies &Counts : All)
      for (const EdgeIndex E : B.Out)
        if (leadsToArm(Cfg, Cfg.Edges[E]) &&
            First.add(Counts, Cfg.Edges[E], E != B.Out[0]))
          break;
    for (const EdgeIndex E : B.Out)
      if (First.Total == 0 && leadsToArm(Cfg, Cfg.Edges[E])) {
        First = LookAlikes.at(armOf(Cfg, Cfg.Edges[E]));
        if (E != B.Out[0])
          First.Taken = First.Total - First.Taken;
      }
    // Another copy may behave otherwise, so the prior keeps a say.
    constexpr double Trust = 0.99;
    if (First.Total > 0) {
      Probabilities[B.Out[0]] = (Trust * First.Taken / First.Total) +
                                ((1 - Trust) * Probabilities[B.Out[0]]);
      Probabilities[B.Out[1]] = 1 - Probabilities[B.Out[0]];
    }
  }
  for (auto [E, Probability] : zip_equal(Cfg.Edges, Probabilities))
    if (Cfg.Blocks[E.Target].IsLandingPad)
      Probability = 0;
  return Probabilities;
}

void MarkCounter::finish() {
  std::map<Arm, Odds> LookAlikes;
  for (const auto &[Id, All] : Seen)
    addLookAlikes(Into.find(Id)->Counts.Cfg, All, LookAlikes);
  for (const auto &[Id, All] : Seen) {
    IrCounts::Function &Ir = *Into.find(Id);
    Evidence Known(Ir.Counts.Cfg);
    // One of several copies of a mark may be gone, as where a return is
    // repeated after each tail call.
    Known.AreLowerBounds = true;
    Known.Probabilities = commonProbabilities(Ir.Counts.Cfg, All, LookAlikes);
    for (const Copies &Counts : All) {
      for (auto [Block, Count] : zip_equal(Known.Blocks, Counts.Blocks))
        Block = {static_cast<double>(Count.value_or(0)), Count ? 1.0 : 0.0};
      // Some of the ways along an edge may have been missed.
      constexpr double EdgeConfidence = 0.2;
      fill(Known.Edges, Observation());
      for (const auto &[E, Count] : Counts.Edges)
        Known.Edges[E] = {static_cast<double>(Count), EdgeConfidence};
      IrCounts::addFlow(Ir, Known);
    }
  }
  for (auto &[Id, Found] : Calls) {
    FunctionProfile &Caller = Into.find(Id)->Counts;
    // Several sites may have been merged into one call.
    erase_if(Found.IndirectCalls, [&](const IndirectCall &Call) {
      return Caller.Cfg.Blocks[Call.BlockId].Count == 0U;
    });
    addCounts(Caller, Found);
  }
}

Error addMarkCounts(const Binary &File, const BinaryProfile &Ran,
                    IrCounts &Into) {
  if (Error Failure = Into.addGraphs(File))
    return Failure;
  MarkCounter Counter(Into);
  for (auto [Index, Code] : enumerate(File.Functions)) {
    const auto Found = Ran.find(Index);
    Counter.addFunction(Code, Found == Ran.end() ? nullptr : &Found->second);
  }
  Counter.finish();
  return Error::success();
}

} // namespace stalemate
