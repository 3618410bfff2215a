#include "Support/Graphs.h"
#include "stalemate/Graph/Codec.h"
#include "stalemate/Graph/Names.h"
#include "stalemate/Graph/PackedGraph.h"
#include "stalemate/Graph/PackedMarks.h"
#include "llvm/ADT/StringExtras.h"
#include "gtest/gtest.h"

using namespace llvm;
using namespace stalemate;
using namespace stalemate::test;

namespace {

std::string faultOf(StringRef Bytes) {
  return toString(decodeGraph(Bytes).takeError());
}

TEST(Graph, FindsEdgesFromEitherEnd) {
  Graph Cfg = makeGraph({1, 2, 3, 4}, {{0, 1}, {0, 2}, {0, 3}, {1, 3}, {2, 3}});
  EXPECT_EQ(Cfg.findEdge(0, 2), 1U);
  EXPECT_EQ(Cfg.findEdge(2, 3), 4U);
  EXPECT_EQ(Cfg.findEdge(3, 2), std::nullopt);
  EXPECT_EQ(Cfg.findEdge(1, 2), std::nullopt);
}

TEST(Graph, TellsUnknownCountsFromZero) {
  Graph Cfg = makeGraph({1, 2}, {{0, 1, 0}});
  EXPECT_TRUE(Cfg.hasCounts());
  EXPECT_FALSE(withoutCounts(Cfg).hasCounts());
}

TEST(Graph, TotalCountPassesTheLargestCount) {
  EXPECT_EQ(makeGraph({1, 2}, {{0, 1, UINT64_MAX}}).totalCount(), 0x1p65);
}

TEST(Graph, ScalesPriorsAndSpreadsUnknownOnes) {
  Graph Cfg = makeGraph({1, 2, 3}, {{0, 1}, {0, 2}, {1, 1}, {1, 2}});
  Cfg.Edges[0].Prior = 0.125;
  Cfg.Edges[1].Prior = 0.375;
  EXPECT_EQ(Cfg.priorProbabilities(), (std::vector{0.25, 0.75, 0.5, 0.5}));
}

TEST(Graph, ReversePostOrderEndsWithUnreachedBlocks) {
  Graph Cfg = makeGraph({1, 2, 3, 4, 5}, {{0, 4}, {4, 3}, {3, 4}, {3, 2}});
  EXPECT_EQ(Cfg.reversePostOrder(), (std::vector<BlockIndex>{0, 4, 3, 2, 1}));
}

TEST(Graph, BodyHashFollowsContentAndNotOrder) {
  for (uint64_t Seed = 0; Seed < 50; ++Seed) {
    Random Dice(Seed);
    Graph Cfg = randomGraph(Dice, 2 + Seed);
    std::vector<BlockIndex> Origin;
    Graph Other = shuffled(Cfg, Dice, Origin);
    EXPECT_EQ(Other.bodyHash(), Cfg.bodyHash()) << Seed;
    setContent(Other.Blocks.back(), Dice());
    EXPECT_NE(Other.bodyHash(), Cfg.bodyHash()) << Seed;
  }
}

TEST(Names, DropsWhatChangesBetweenBuilds) {
  for (StringRef Name : {"f", "f.7", "f.llvm.12", "f.__uniq.34", "f.cfi",
                         "f.__uniq.34.llvm.12.cfi"}) {
    EXPECT_EQ(stableName(Name), "f");
    EXPECT_EQ(hashName(Name), hashName("f"));
  }
  for (StringRef Name : {"", "f.", "f.resume", "f.llvm", "f.1a", ".1", "f1"})
    EXPECT_EQ(stableName(Name), Name);
  EXPECT_EQ(stableName("f.resume.llvm.3"), "f.resume");
}

/// Fills in everything that the codec stores.
Graph detailedGraph(Random &Dice) {
  Graph Cfg = randomGraph(Dice, 1 + (Dice() % 40));
  Cfg.Context = Dice();
  for (Block &B : Cfg.Blocks) {
    B.Id |= Dice() << 8;
    B.Size = Dice() >> (Dice() % 64);
    B.IsLandingPad = Dice() % 2;
    B.IsPinned = Dice() % 2;
    B.JumpsIndirectly = Dice() % 2;
    B.Print.Code = Dice();
    // Compilers evaluate arguments in different orders.
    const size_t Tokens = Dice() % (Fingerprint::MaxTokens + 1);
    B.Print.Tokens.resize(Tokens, Dice());
    const size_t Callees = Dice() % 3;
    B.Callees.resize(Callees, Dice());
    for (EdgeIndex E : B.Out) {
      bool Branches = B.Out.size() > 1;
      Cfg.Edges[E].Label = Branches ? Dice() : 0;
      Cfg.Edges[E].Prior =
          Branches ? storablePrior(static_cast<double>(Dice() % 101) / 100) : 1;
    }
  }
  return Cfg;
}

TEST(Codec, GivesBackWhatItStored) {
  auto OfBlock = [](const Block &B) {
    return std::tie(B.Id, B.Size, B.IsLandingPad, B.IsPinned, B.JumpsIndirectly,
                    B.Print, B.Callees, B.Out);
  };
  auto OfEdge = [](const Edge &E) {
    return std::tie(E.Source, E.Target, E.Label, E.Prior);
  };
  for (uint64_t Seed = 0; Seed < 200; ++Seed) {
    Random Dice(Seed);
    Graph Cfg = detailedGraph(Dice);
    Graph Read = cantFail(decodeGraph(encodeGraph(Cfg)));
    EXPECT_EQ(Read.Context, Cfg.Context) << Seed;
    EXPECT_TRUE(llvm::equal(map_range(Read.Blocks, OfBlock),
                            map_range(Cfg.Blocks, OfBlock)))
        << Seed;
    EXPECT_TRUE(llvm::equal(map_range(Read.Edges, OfEdge),
                            map_range(Cfg.Edges, OfEdge)))
        << Seed;
    EXPECT_FALSE(Read.hasCounts() || Read.hasHashes()) << Seed;
  }
}

TEST(Codec, StoresPriorsWithinThreePercent) {
  for (double Prior : {1.0, 0.9, 0.5, 0.3, 0.01, 0.0001})
    EXPECT_NEAR(storablePrior(Prior) / Prior, 1, 0.03);
  EXPECT_GT(storablePrior(0), 0);
}

TEST(Codec, RefusesEveryCutAndAnyMore) {
  Random Dice(1);
  std::string Bytes = encodeGraph(detailedGraph(Dice));
  for (size_t Length = 0; Length < Bytes.size(); ++Length)
    EXPECT_NE(faultOf(Bytes.substr(0, Length)), "") << Length;
  EXPECT_EQ(faultOf(Bytes + 'x'), "the fingerprints are damaged: there are "
                                  "bytes after the last block");
}

/// As the compiler makes them: tokens are a set, and some things repeat.
Graph packableGraph(Random &Dice) {
  Graph Cfg = detailedGraph(Dice);
  for (BlockIndex Target = 0; Target < Cfg.size(); Target += 1 + (Dice() % 9))
    if (!Cfg.findEdge(0, Target))
      Cfg.Edges[Cfg.addEdge(0, Target)].Label = Dice();
  for (Block &B : Cfg.Blocks) {
    for (uint16_t &Token : B.Print.Tokens)
      Token = Dice() % 2 ? Dice() : (Dice() % 16) - 8;
    sort(B.Print.Tokens);
    B.Print.Tokens.erase(llvm::unique(B.Print.Tokens), B.Print.Tokens.end());
    if (!B.Print.Tokens.empty() && Dice() % 2)
      B.Callees.push_back(Dice() << 16 | B.Print.Tokens.back());
    if (Dice() % 3 == 0)
      B.Print = Cfg.Blocks.front().Print;
    if (Dice() % 2)
      B.Print.Code = mix(Dice() % 3);
  }
  return Cfg;
}

TEST(PackedGraph, GivesBackWhatItStored) {
  for (uint64_t Seed = 0; Seed < 200; ++Seed) {
    Random Dice(Seed);
    // The first has more blocks and tokens than the models remember.
    const Graph Cfg = Seed == 0 ? randomGraph(Dice, 3000) : packableGraph(Dice);
    const FunctionFacts Facts{static_cast<uint32_t>(Dice()),
                              Dice() % 2 == 0,
                              Dice() % 2 == 0,
                              Dice() % 2 == 0,
                              Dice() >> (Dice() % 64),
                              static_cast<uint16_t>(Dice())};
    const UnpackedFunction Read =
        cantFail(unpackFunction(packFunction(Cfg, Facts)));
    EXPECT_EQ(Read.Graph, encodeGraph(Cfg)) << Seed;
    EXPECT_EQ(encodeFacts(Read.Facts), encodeFacts(Facts)) << Seed;
    EXPECT_EQ(Read.Facts.IrHash, Facts.IrHash) << Seed;
  }
}

TEST(PackedGraph, RefusesCutsAndAnyMore) {
  Random Dice(1);
  const std::string Bytes = packFunction(packableGraph(Dice), {});
  auto IsRefused = [](StringRef Damaged) {
    const auto Read = expectedToOptional(unpackFunction(Damaged));
    return !Read || !faultOf(Read->Graph).empty();
  };
  // There is no checksum, so what is left of the last block may pass for one.
  constexpr size_t LastBlockBytes = 32;
  for (size_t At = 0; At + LastBlockBytes < Bytes.size(); ++At)
    EXPECT_TRUE(IsRefused(Bytes.substr(0, At))) << At;
  EXPECT_TRUE(IsRefused(Bytes + '\0'));
}

TEST(PackedGraph, MakesNoHugeGraphOfDamagedBytes) {
  Random Dice(1);
  const std::string Bytes = packFunction(packableGraph(Dice), {});
  for (size_t At = 0; At < Bytes.size(); ++At)
    if (const auto Read = expectedToOptional(unpackFunction(
            Bytes.substr(0, At) + std::string(Bytes.size() - At, Dice())))) {
      EXPECT_LT(Read->Graph.size(), 500 * Bytes.size()) << At;
    }
}

// Binaries in the field hold these bytes. A change needs a new kind of record.
TEST(PackedGraph, KeepsItsFormat) {
  std::string All;
  for (uint64_t Seed = 0; Seed < 20; ++Seed) {
    Random Dice(Seed);
    All +=
        packFunction(Seed == 0 ? randomGraph(Dice, 3000) : packableGraph(Dice),
                     {7, true, false, true, Seed, 9});
  }
  EXPECT_EQ(xxh3_64bits(All), 6826125420759195254U);
}

/// Functions of one file, some of which repeat others.
std::vector<IrFunction> irFunctions(Random &Dice) {
  std::vector<IrFunction> Functions(1 + (Dice() % 6));
  for (IrFunction &Own : Functions) {
    Own.Name.assign(Dice() % 600, 'n');
    Own.IsLocal = Dice() % 2 == 0;
    if (Own.IsLocal)
      Own.Module.assign(Dice() % 3 ? 9 : 700, 'm');
    Own.Facts.Unit = Dice() % 2;
    Graph Cfg = packableGraph(Dice);
    if (Dice() % 2)
      for (auto [Index, B] : enumerate(Cfg.Blocks)) {
        B.Id = Index;
        B.Size = B.Print.Code = 0;
        B.Callees.clear();
      }
    Own.Graph = Dice() % 4 || &Own == Functions.data() ? encodeGraph(Cfg)
                                                       : Functions[0].Graph;
    Own.Built.assign(Dice() % 3, '\0');
    if (Dice() % 3 == 0)
      Own.Counters = {
          Dice(), Dice(), {{Counter::OfEdge, {1, 0}}}, {{2, 3}}, {}};
    Own.Id = Dice() % 4 ? hashIrFunction(Own) : Dice();
  }
  return Functions;
}

/// A machine function that is made of edited copies of IR functions.
struct Compiled {
  explicit Compiled(uint64_t Seed) : Dice(Seed), Ir(irFunctions(Dice)) {
    for (const IrFunction &Own : Ir)
      if (Dice() % 4)
        Known[Own.Id] = Own;
    for (unsigned Left = 1 + (Dice() % 5); Left > 0; --Left)
      inlineCopy(Ir[Dice() % Ir.size()]);
    Cfg.Context = Dice() % 2;
    Bytes = packMarkedFunction(Cfg, Facts, Marks, Known);
  }

  void inlineCopy(const IrFunction &Callee) {
    const Graph Body = cantFail(decodeGraph(Callee.Graph));
    const BlockIndex First = Cfg.size();
    for (BlockIndex B = 0; B < Body.size(); ++B) {
      Block &Copy = Cfg.Blocks.emplace_back(Body.Blocks[B]);
      Copy.Id = First + B + (Dice() % 5 ? 0 : 1000);
      Copy.In = Copy.Out = {};
      Copy.Print.Exact += Dice() % 4 == 0;
      Copy.Size += Dice() % 2;
      for (unsigned Left = Dice() % 3; Left > 0; --Left) {
        Mark Own = Mark::unpack(Callee.Id, Dice() % 4 ? B : Dice());
        Own.Kind = std::min(Own.Kind, Mark::CallsDirectly);
        Marks.emplace_back(Copy.Id, Own);
      }
    }
    for (const Edge &E : Body.Edges) {
      Edge &Copy = Cfg.Edges[Cfg.addEdge(First + E.Source, First + E.Target)];
      Copy.Label = Dice() % 8 ? E.Label : Dice();
      Copy.Prior = Dice() % 8 ? E.Prior : 0.3F;
    }
    for (Block &B : drop_begin(Cfg.Blocks, First))
      if (Dice() % 2)
        std::reverse(B.Out.begin(), B.Out.end());
  }

  Random Dice;
  std::vector<IrFunction> Ir;
  IrFunctionsById Known;
  Graph Cfg;
  FunctionFacts Facts{1, true, false, true, 1234, 9};
  std::vector<PlacedMark> Marks;
  std::string Bytes;
};

TEST(PackedMarks, GivesBackIrFunctions) {
  for (uint64_t Seed = 0; Seed < 200; ++Seed) {
    Random Dice(Seed);
    const std::vector<IrFunction> Given = irFunctions(Dice);
    const std::string Text = packIrFunctions(Given);
    EXPECT_FALSE(is_contained(Text, '\0')) << Seed;
    const std::vector<IrFunction> Read = cantFail(unpackIrFunctions(Text));
    ASSERT_EQ(Read.size(), Given.size()) << Seed;
    for (const auto [Before, After] : zip_equal(Given, Read)) {
      EXPECT_EQ(encodeIrFunction(After), encodeIrFunction(Before)) << Seed;
      EXPECT_EQ(After.Built, Before.Built) << Seed;
    }
  }
}

TEST(PackedMarks, GivesBackRunsOfEveryLength) {
  IrFunction Own;
  Own.Graph = encodeGraph(makeGraph({1}, {}));
  for (; Own.Name.size() < 600; Own.Name += 'n')
    EXPECT_EQ(cantFail(unpackIrFunctions(packIrFunctions(Own)))[0].Name,
              Own.Name);
}

TEST(PackedMarks, GivesBackMachineFunctions) {
  for (uint64_t Seed = 0; Seed < 200; ++Seed) {
    Compiled Given(Seed);
    // The binary also has the graphs that the compiler did not.
    for (const IrFunction &Own : Given.Ir)
      Given.Known[Own.Id] = Own;
    const MarkedFunction Read =
        cantFail(unpackMarkedFunction(Given.Bytes, Given.Known));
    EXPECT_EQ(Read.Graph, encodeGraph(Given.Cfg)) << Seed;
    EXPECT_EQ(encodeMarks(Read.Marks), encodeMarks(Given.Marks)) << Seed;
    EXPECT_EQ(encodeFacts(Read.Facts), encodeFacts(Given.Facts)) << Seed;
    EXPECT_EQ(Read.Facts.IrHash, Given.Facts.IrHash) << Seed;
  }
}

TEST(PackedMarks, GainsFromIrGraphsAndThenNeedsThem) {
  Compiled Given(1);
  const std::string Alone =
      packMarkedFunction(Given.Cfg, Given.Facts, Given.Marks, {});
  EXPECT_LT(Given.Bytes.size(), Alone.size());
  EXPECT_FALSE(errorToBool(unpackMarkedFunction(Alone, {}).takeError()));
  EXPECT_TRUE(errorToBool(unpackMarkedFunction(Given.Bytes, {}).takeError()));
}

TEST(PackedMarks, RefusesCutsAndAnyMore) {
  const Compiled Given(1);
  const std::string Text = packIrFunctions(Given.Ir);
  for (size_t At = 1; At < Text.size(); ++At)
    EXPECT_TRUE(errorToBool(unpackIrFunctions(Text.substr(0, At)).takeError()))
        << At;
  EXPECT_TRUE(errorToBool(unpackIrFunctions(Text + '\1').takeError()));
  EXPECT_TRUE(errorToBool(
      unpackMarkedFunction(Given.Bytes + '\0', Given.Known).takeError()));
}

TEST(PackedMarks, MakesNothingHugeOfDamagedBytes) {
  Compiled Given(1);
  for (size_t At = 0; At < Given.Bytes.size(); At += 7)
    for (const char Fill : {'\0', '\xff', static_cast<char>(Given.Dice())})
      EXPECT_TRUE(
          errorToBool(unpackMarkedFunction(Given.Bytes.substr(0, At) +
                                               std::string(1 << 14, Fill),
                                           Given.Known)
                          .takeError()))
          << At;
}

// Binaries in the field hold these bytes. A change needs a new kind of record.
TEST(PackedMarks, KeepsItsFormat) {
  std::string All;
  for (uint64_t Seed = 0; Seed < 20; ++Seed) {
    const Compiled Given(Seed);
    All += packIrFunctions(Given.Ir) + Given.Bytes;
  }
  EXPECT_EQ(xxh3_64bits(All), 8602976494502113231U);
}

TEST(Names, OnlyUnnamedTypesAreNumbered) {
  for (const char *Name : {"_ZZ4mainENKUliE0_clEi", "_ZZ4mainENK3$_1clEv",
                           "_ZN1AUt_3getEv.llvm.5", "_Z4callIZ4mainEUlvE_EvT_"})
    EXPECT_TRUE(isNumbered(Name)) << Name;
  for (const char *Name :
       {"_ZN5Utils6encodeEi", "_Z3UlpPc", "_Z5a$_b1v", "helper.llvm.5", "f.2"})
    EXPECT_FALSE(isNumbered(Name)) << Name;
}

TEST(Codec, RefusesGraphsThatBreakTheRules) {
  auto Cause = [](const Graph &Cfg) {
    return StringRef(faultOf(encodeGraph(Cfg))).split(": ").second.str();
  };
  EXPECT_EQ(Cause(Graph()), "the number of blocks is wrong");
  Graph Twice = makeGraph({1, 2}, {{0, 1}});
  Twice.Blocks[0].Out.push_back(0);
  EXPECT_EQ(Cause(Twice), "an edge is listed twice");
  Graph Cfg = makeGraph({1, 2}, {{0, 1}});
  Cfg.Blocks[1].Id = 0;
  EXPECT_EQ(Cause(Cfg), "two blocks have one ID");
  Cfg.Edges[0].Target = 2;
  EXPECT_EQ(Cause(Cfg), "an edge leads to no block");
}

// Profiles in the field hold these bytes. A change needs a new SchemeVersion.
TEST(Codec, Version1IsFrozen) {
  Graph Cfg;
  Cfg.Context = 0x04030201;
  Cfg.addBlock(0);
  Cfg.addBlock(300);
  Block &First = Cfg.Blocks[0];
  First.Size = 9;
  First.IsPinned = true;
  First.Print = {0x0d0c0b0a, 0x0f0e, 0x1110, {0x1312}};
  First.Callees = {0x17161514};
  Cfg.Edges[Cfg.addEdge(0, 0)] = {0, 0, {}, 0.5, WhenTrue};
  Cfg.Edges[Cfg.addEdge(0, 1)] = {0, 1, {}, 0.25, WhenFalse};
  Cfg.addEdge(1, 0);
  EXPECT_EQ(SchemeVersion, 1);
  EXPECT_EQ(toHex(encodeGraph(Cfg), /*LowerCase=*/true), "02"
                                                         "01020304"
                                                         "00091a"
                                                         "0a0b0c0d0e0f10111213"
                                                         "0114151617"
                                                         "02000110010220"
                                                         "ac020000"
                                                         "0000000000000000"
                                                         "017f");
}

} // namespace
