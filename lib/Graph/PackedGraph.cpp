// Hashes do not compress, but they repeat: an inlined function brings the same
// blocks again, and a few tokens are in most functions. So a hash is spelled
// out once a function, and then named by how recently it came.
//
// This file is the format. Binaries in the field hold its bytes, so any change
// to a model or a table needs a new kind of record.

#include "stalemate/Graph/PackedGraph.h"
#include "FieldModel.h"
#include "Priors.h"

using namespace llvm;

namespace stalemate {

namespace {

/// The part of a fingerprint that the machine blocks of one IR block share.
struct IrPrint {
  uint32_t Exact = 0;
  uint16_t Shape = 0;
  Tokens Sample;

  bool operator==(const IrPrint &Other) const {
    return Exact == Other.Exact && Shape == Other.Shape &&
           Sample == Other.Sample;
  }
};

class FunctionModel : public FieldModel {
public:
  using FieldModel::FieldModel;

  FunctionFacts code(const FunctionFacts &Given) {
    return codeFacts(Given, Coder.bits(Given.Unit, 32));
  }
  /// A reader gives an empty graph.
  Graph code(const Graph &Given);

private:
  Block codeBlock(const Block &Given, uint32_t Ways);
  void codeEdges(MutableArrayRef<Edge> Ways, BlockIndex Source);

  uint32_t NextId = 0;
  NumberModel Degree, Id, Flags;
  /// By the number of edges: none, one or more.
  std::array<NumberModel, 3> CalleeCount,
      Size = {NumberModel(3), NumberModel(3), NumberModel(3)};
  /// For a sole edge, for the first of several, and for the rest.
  std::array<NumberModel, 3> Target;
  NumberModel CasePrior, FirstLabel;
  RecentValues<IrPrint> Prints{{}, 1};
  RecentValues<uint16_t> Shapes{{}, 2};
};

} // namespace

Block FunctionModel::codeBlock(const Block &Given, uint32_t Ways) {
  const size_t Context = std::min(Ways, 2U);
  Block B;
  B.Id = Id.codeNear(Coder, Given.Id, NextId);
  NextId = B.Id + 1;
  B.Size = Size[Context].code(Coder, Given.Size);
  const uint32_t Bits =
      Flags.code(Coder, Given.IsLandingPad | Given.JumpsIndirectly << 1 |
                            Given.IsPinned << 2);
  B.IsLandingPad = Bits & 1;
  B.JumpsIndirectly = Bits & 2;
  B.IsPinned = Bits & 4;

  const Fingerprint &Print = Given.Print;
  IrPrint Ir =
      Prints.code(Coder, {Print.Exact, Print.Shape, Print.Tokens}, [&] {
        // Braces fix the order of evaluation.
        return IrPrint{Coder.bits(Print.Exact, 32),
                       Shapes.code(Coder, Print.Shape,
                                   [&] { return Coder.bits(Print.Shape, 16); }),
                       codeTokens(Print.Tokens)};
      });
  const uint32_t Count = CalleeCount[Context].code(Coder, Given.Callees.size());
  for (uint32_t I = 0; I < Count && Coder.isSound(); ++I)
    B.Callees.push_back(codeCallee(itemOf(Given.Callees, I), Ir.Sample));
  B.Print = {Ir.Exact, Ir.Shape,
             codeMachinePrint(Print.Code, B.Callees, Ways > 1),
             std::move(Ir.Sample)};
  return B;
}

void FunctionModel::codeEdges(MutableArrayRef<Edge> Ways, BlockIndex Source) {
  for (auto [Index, E] : enumerate(Ways)) {
    E.Source = Source;
    E.Target = Target[Ways.size() == 1 ? 0
                      : Index == 0     ? 1
                                       : 2]
                   .codeNear(Coder, E.Target, Source + 1);
  }
  if (Ways.size() == 2) {
    Ways[0].Label = FirstLabel.code(Coder, Ways[0].Label);
    codeSecondLabel(Ways);
    codeOdds(Ways);
  } else if (Ways.size() > 2) {
    uint8_t Steps = 0;
    for (Edge &E : Ways) {
      E.Label = Coder.bits(E.Label, 8);
      Steps = CasePrior.codeNear(Coder, encodePrior(E.Prior), Steps);
      E.Prior = decodePrior(Steps);
    }
  }
}

Graph FunctionModel::code(const Graph &Given) {
  Graph Cfg;
  if (flag(Given.Context != 0))
    Cfg.Context = Coder.bits(Given.Context, 32);
  const uint32_t Count = NumberModel(2).code(Coder, Given.size());
  const Block None;
  for (BlockIndex B = 0; B < Count && Coder.isSound(); ++B) {
    const Block &Own = B < Given.size() ? Given.Blocks[B] : None;
    // Past two edges, each takes a byte for its label.
    const uint32_t Ways =
        atMost(Degree.code(Coder, Own.Out.size()),
               Coder.isReading() ? Coder.inputSize() + 2 : Count);
    Block &Added = Cfg.Blocks.emplace_back(codeBlock(Own, Ways));
    const size_t First = Cfg.Edges.size();
    for (uint32_t I = 0; I < Ways; ++I) {
      Added.Out.push_back(Cfg.Edges.size());
      Cfg.Edges.push_back(I < Own.Out.size() ? Given.Edges[Own.Out[I]]
                                             : Edge());
    }
    codeEdges(MutableArrayRef(Cfg.Edges).drop_front(First), B);
  }
  return Cfg;
}

std::string packFunction(const Graph &Cfg, const FunctionFacts &Facts) {
  RangeCoder Coder;
  FunctionModel Model(Coder);
  Model.code(Facts);
  Model.code(Cfg);
  assert(Coder.isSound() && "the graph is one that can be read back");
  return Coder.finish();
}

Expected<UnpackedFunction> unpackFunction(StringRef Bytes) {
  RangeCoder Coder(Bytes);
  FunctionModel Model(Coder);
  const FunctionFacts Facts = Model.code(FunctionFacts());
  const Graph Cfg = Model.code(Graph());
  if (!Coder.isSound() || !Coder.isAtEnd())
    return createStringError("a packed record is cut short or damaged");
  return UnpackedFunction{encodeGraph(Cfg), Facts};
}

} // namespace stalemate
