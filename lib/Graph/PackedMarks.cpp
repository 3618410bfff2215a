// The marks come first, so that they can say what each block is like.
//
// This file is the format. Binaries in the field hold its bytes, so any change
// to a model needs a new kind of record.

#include "stalemate/Graph/PackedMarks.h"
#include "LikenessModel.h"

using namespace llvm;

namespace stalemate {

namespace {

using MarkList = SmallVector<Mark, 2>;

/// An IR function that the marks name.
struct Source {
  uint64_t Id = 0;
  /// Empty if the compiler did not have it, as when ThinLTO imported it.
  Graph Cfg;
  /// One past the block of its latest mark.
  BlockIndex Next = 0;

  bool isDone() const { return Next == Cfg.size(); }
};

class MarkedModel : public LikenessModel {
public:
  MarkedModel(RangeCoder &Coder, const IrFunctionsById &Known)
      : LikenessModel(Coder), Known(Known) {}

  /// `Marks` has a list for each block. A reader gives nothing.
  MarkedFunction code(const Graph &Given, const FunctionFacts &Facts,
                      ArrayRef<MarkList> Marks);

private:
  Source *codeNewSource(uint64_t Given);
  Mark codeMark(const Mark &Given, bool IsFirst, Origins &From);

  const IrFunctionsById &Known;
  std::map<uint64_t, Source> Sources;
  Source *Current = nullptr;

  RecentValues<Source *> RecentSources;
  RecentValues<uint32_t> Units;
  std::array<BitModel, 4> HasMark, SameSource;
  std::array<BitModel, 2> Restarts;
  BitModel IsAtHand, IsPlain;
  NumberModel Kind, Ordinal, Detail;
  std::array<NumberModel, 2> Step;
};

} // namespace

Source *MarkedModel::codeNewSource(uint64_t Given) {
  const uint32_t High = Coder.bits(Hi_32(Given), 32);
  const uint64_t Id = Make_64(High, Coder.bits(Lo_32(Given), 32));
  Source &Added = Sources[Id];
  Added.Id = Id;
  const auto Found = Known.find(Id);
  if (!IsAtHand.code(Coder, Found != Known.end()) || Added.Cfg.size() > 0)
    return &Added;
  if (Found == Known.end() ||
      errorToBool(decodeGraph(Found->second.Graph).moveInto(Added.Cfg))) {
    Coder.reject();
    return &Added;
  }
  Units.use(Found->second.Facts.Unit);
  Contexts.use(Added.Cfg.Context);
  return &Added;
}

Mark MarkedModel::codeMark(const Mark &Given, bool IsFirst, Origins &From) {
  const bool Stays =
      Current && SameSource[(IsFirst * 2) + Current->isDone()].code(
                     Coder, Current->Id == Given.Function);
  if (!Stays) {
    const auto Found = Sources.find(Given.Function);
    Current = RecentSources.code(
        Coder, Found == Sources.end() ? nullptr : &Found->second,
        [&] { return codeNewSource(Given.Function); });
  }
  Mark Result;
  Result.Function = Current->Id;
  const bool IsDone = Current->isDone();
  if ((Stays && !IsDone) || !Restarts[IsDone].code(Coder, Given.At.Block == 0))
    Result.At.Block =
        atMost(Step[IsFirst].codeNear(Coder, Given.At.Block, Current->Next),
               maxUIntN(Mark::BlockBits));
  Current->Next = Result.At.Block + 1;

  if (!IsPlain.code(Coder, Given.pack() == Given.At.Block)) {
    Result.Kind = static_cast<Mark::Meaning>(
        atMost(Kind.code(Coder, Given.Kind), Mark::CallsDirectly));
    Result.At.Ordinal = atMost(Ordinal.code(Coder, Given.At.Ordinal),
                               maxUIntN(Mark::OrdinalBits));
    Result.Detail = Result.Kind == Mark::CallsDirectly
                        ? codeCallee(Given.Detail, {})
                        : Detail.code(Coder, Given.Detail);
  }
  if (const KnownBlock Origin{&Current->Cfg, Result.At.Block};
      Origin && Result.Kind == Mark::BlockRan)
    From.push_back(Origin);
  return Result;
}

MarkedFunction MarkedModel::code(const Graph &Given, const FunctionFacts &Facts,
                                 ArrayRef<MarkList> Marks) {
  MarkedFunction Result;
  std::vector<Origins> From;
  const uint32_t Count = NumberModel(2).code(Coder, Given.size());
  for (BlockIndex B = 0; B < Count && goesOn(); ++B) {
    const MarkList Own = itemOf(Marks, B);
    From.emplace_back();
    auto HasMore = [&](size_t Done) {
      return HasMark[std::min(Done, HasMark.size() - 1)].code(
          Coder, Done < Own.size());
    };
    for (size_t I = 0; HasMore(I) && goesOn(); ++I)
      Result.Marks.emplace_back(B,
                                codeMark(itemOf(Own, I), I == 0, From.back()));
  }
  Result.Facts = codeFacts(Facts, Units.code(Coder, Facts.Unit, [&] {
    return Coder.bits(Facts.Unit, 32);
  }));
  const Graph &Cfg = codeMachine(Given, From);
  if (!Coder.isReading() || !Coder.isSound())
    return {};
  Result.Graph = encodeGraph(Cfg);
  for (PlacedMark &Copy : Result.Marks)
    Copy.first = Cfg.Blocks[Copy.first].Id;
  stable_sort(Result.Marks, [](const PlacedMark &A, const PlacedMark &B) {
    return A.second.Function < B.second.Function;
  });
  return Result;
}

std::string packMarkedFunction(const Graph &Cfg, const FunctionFacts &Facts,
                               ArrayRef<PlacedMark> Marks,
                               const IrFunctionsById &Known) {
  DenseMap<uint64_t, BlockIndex> IndexOfId;
  for (const auto [Index, B] : enumerate(Cfg.Blocks))
    IndexOfId[B.Id] = Index;
  std::vector<MarkList> ByBlock(Cfg.size());
  for (const auto &[BlockId, Copy] : Marks)
    ByBlock[IndexOfId.at(BlockId)].push_back(Copy);
  RangeCoder Coder;
  MarkedModel(Coder, Known).code(Cfg, Facts, ByBlock);
  assert(Coder.isSound() && "the function is one that can be read back");
  return Coder.finish();
}

Expected<MarkedFunction> unpackMarkedFunction(StringRef Bytes,
                                              const IrFunctionsById &Known) {
  RangeCoder Coder(Bytes);
  MarkedFunction Result = MarkedModel(Coder, Known).code({}, {}, {});
  if (!Coder.isSound() || !Coder.isAtEnd())
    return createStringError(
        "a packed record is damaged, or an IR graph that it needs is missing");
  return Result;
}

} // namespace stalemate
