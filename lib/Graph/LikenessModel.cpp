#include "LikenessModel.h"
#include "Priors.h"

using namespace llvm;

namespace stalemate {

/// Bounds the work that one block can ask for.
static constexpr size_t MaxHints = 8;

/// Leaves out Fingerprint::Code, which differs between the levels.
static bool haveSameIr(const Fingerprint &A, const Fingerprint &B) {
  return A.Exact == B.Exact && A.Shape == B.Shape && A.Tokens == B.Tokens;
}

/// Fingerprint::Code of an IR block.
static uint16_t hashCallees(const Block &B) { return mixCallees(0, B.Callees); }

static uint32_t flagsOf(const Block &B) {
  return B.IsLandingPad | B.JumpsIndirectly << 1 | B.IsPinned << 2;
}

bool LikenessModel::goesOn() {
  constexpr uint32_t Period = 16;
  if (++Items % Period == 0)
    if (const bool Check = Items / Period % 2 == 0; flag(Check) != Check)
      Coder.reject();
  return Coder.isSound();
}

Fingerprint LikenessModel::codeNewPrint(const Fingerprint &Given,
                                        const Origins &From) {
  Fingerprint Print;
  Print.Exact = Coder.bits(Given.Exact, 32);
  Like = From.empty() ? KnownBlock() : From.back();
  if (Like && HasOriginShape.code(Coder, Given.Shape == Like->Print.Shape))
    Print.Shape = Like->Print.Shape;
  else
    Print.Shape = Shapes.code(Coder, Given.Shape,
                              [&] { return Coder.bits(Given.Shape, 16); });
  Origins Hints = to_vector<2>(ArrayRef(From).take_back(MaxHints));
  if (const auto Found = LastShape.find(Print.Shape); Found != LastShape.end())
    Hints.push_back(Like = History[Found->second]);
  Why = Like ? Similar : Unlike;

  // A block that was merged, or has other constants, keeps most of its tokens.
  Tokens Rest = Given.Tokens;
  SmallVector<uint16_t> Asked;
  for (const KnownBlock Hint : reverse(Hints))
    for (const uint16_t Token : Hint->Print.Tokens) {
      if (is_contained(Asked, Token))
        continue;
      Asked.push_back(Token);
      const bool IsAlike = Hint->Print.Shape == Print.Shape;
      if (HasToken[(IsAlike * 2) + isCommon(Token)].code(
              Coder, is_contained(Rest, Token))) {
        Print.Tokens.push_back(Token);
        erase(Rest, Token);
      }
    }
  append_range(Print.Tokens, codeTokens(Rest));
  sort(Print.Tokens, std::less<>());
  Print.Tokens.truncate(atMost(Print.Tokens.size(), Fingerprint::MaxTokens));
  return Print;
}

/// Also settles what the block is like.
Fingerprint LikenessModel::codePrint(const Fingerprint &Given,
                                     const Origins &From) {
  std::array<KnownBlock, Blank> Guesses;
  if (!From.empty()) {
    Guesses[SameOrigin] = LastCopy.lookup(&*From.back());
    Guesses[LastOrigin] = From.back();
    Guesses[FirstOrigin] = From.front();
  }
  Guesses[NextInLine] = {Like.Cfg, Like.Index + 1};
  if (IsMachine)
    Guesses[Previous] = {&Graphs.back(), Here - 1};
  const size_t Context = IsMachine ? std::min<size_t>(From.size(), 2)
                                   : (Why != NextInLine) + (Why >= Similar);
  auto Is = [&](Likeness Reason, bool Holds) {
    Why = Reason;
    return IsLike[Reason][Context].code(Coder, Holds);
  };
  for (size_t Reason = 0; Reason < Guesses.size(); ++Reason) {
    const KnownBlock Guess = Guesses[Reason];
    auto IsSame = [&](KnownBlock Refused) {
      return Refused && haveSameIr(Refused->Print, Guess->Print);
    };
    if (Guess && none_of(ArrayRef(Guesses).take_front(Reason), IsSame) &&
        Is(static_cast<Likeness>(Reason), haveSameIr(Guess->Print, Given))) {
      Like = Guess;
      return Like->Print;
    }
  }
  if (Is(Blank, haveSameIr({}, Given))) {
    Like = {};
    return {};
  }
  const uint32_t Place = LastExact.lookup(Given.Exact);
  if (History.empty() || !Is(Earlier, haveSameIr(History[Place]->Print, Given)))
    return codeNewPrint(Given, From);
  const size_t Last = History.size() - 1;
  Like = History[Last - atMost(Distance.code(Coder, Last - Place), Last)];
  return Like->Print;
}

void LikenessModel::codeCallees(const Block &Given, const Origins &From,
                                Block &B) {
  ArrayRef<uint32_t> Same;
  if (Like)
    Same = ArrayRef(Like->Callees).take_front(MaxHints);
  if (SameCalls[Why].code(Coder, equal(Same, Given.Callees))) {
    B.Callees.assign(Same);
    return;
  }
  for (const KnownBlock Hint : ArrayRef(From).take_back(MaxHints))
    expectCallees(ArrayRef(Hint->Callees).take_front(MaxHints));
  expectCallees(Same);
  const uint32_t Count = CalleeCount.code(Coder, Given.Callees.size());
  for (uint32_t I = 0; I < Count && goesOn(); ++I)
    B.Callees.push_back(codeCallee(itemOf(Given.Callees, I), B.Print.Tokens));
}

/// Blocks that the code generator adds have high IDs, and stand between the
/// others. So there are two runs of IDs to go on with.
uint32_t LikenessModel::codeId(uint32_t Given) {
  if (IsNextId.code(Coder, Given == NextId))
    return NextId++;
  const bool IsOther =
      IsNearOtherId.code(Coder, AbsoluteDifference(Given, OtherId) <
                                    AbsoluteDifference(Given, NextId));
  const uint32_t Result =
      Id[IsOther].codeNear(Coder, Given, IsOther ? OtherId : NextId);
  constexpr uint32_t MaxGap = 4;
  if (IsOther || AbsoluteDifference(Result, NextId) > MaxGap)
    OtherId = NextId;
  NextId = Result + 1;
  return Result;
}

void LikenessModel::codeMachineFields(const Block &Given, Block &B,
                                      bool Branches) {
  B.Id = codeId(Given.Id);
  const bool HasTwin = Like && isPeer(Like);
  B.Size =
      HasTwin && SameSize[Why].code(Coder, Given.Size == Like->Size)
          ? Like->Size
          : Size[std::min((B.Print.Tokens.size() + 2) / 4, Size.size() - 1)]
                .code(Coder, Given.Size);
  B.Print.Code =
      HasTwin && SameCode[Why].code(Coder, Given.Print.Code == Like->Print.Code)
          ? Like->Print.Code
          : codeMachinePrint(Given.Print.Code, B.Callees, Branches);
}

/// Where this block's edge leads if it is like that edge of `Model`.
BlockIndex LikenessModel::expectedTarget(KnownBlock Model, size_t Way) const {
  const BlockIndex Next = Model.way(Way).Target;
  if (isPeer(Model))
    return Here + Next - Model.Index;
  const auto Found = Copies.find(&Model.Cfg->Blocks[Next]);
  if (Found == Copies.end())
    return NoBlock;
  // The nearest copy, if possible on the side to which the IR's edge leads.
  const ArrayRef<BlockIndex> Made = Found->second;
  const auto *After = upper_bound(Made, Here);
  return After == Made.end() || (Next <= Model.Index && After != Made.begin())
             ? After[-1]
             : *After;
}

/// Codes the last of `Ways`, of which there will be `Count`. Returns the edge
/// of `Model` that it stands for, if any.
const Edge *LikenessModel::codeTarget(MutableArrayRef<Edge> Ways,
                                      KnownBlock Model, size_t Count,
                                      size_t &NextWay) {
  BlockIndex &To = Ways.back().Target;
  const size_t Index = Ways.size() - 1, Known = Model ? Model->Out.size() : 0;
  const BlockIndex Before = Index == 0 ? NoBlock : Ways[Index - 1].Target;
  const bool IsPeer = isPeer(Model);
  const size_t Kind = IsPeer + (IsPeer && Why != NextInLine);
  // The code generator may swap the two ways of a branch.
  for (size_t Try = 0; Try < std::min<size_t>(Known, IsPeer ? 1 : 2); ++Try) {
    const size_t Way = ((IsPeer ? Index : NextWay) + Try) % Known;
    const BlockIndex Guess = expectedTarget(Model, Way);
    BitModel &Fits = IsExpected[(Kind * 2) + (Known == Count)]
                               [(Try * 2) + (Guess == Here + 1)];
    if (Guess != NoBlock && Guess != Before && Fits.code(Coder, To == Guess)) {
      To = Guess;
      NextWay = Way + 1;
      return &Model.way(Way);
    }
  }
  const size_t Context = Index == 0 ? Count > 1 : 2 + (Before == Here + 1);
  if (IsNext[Context].code(Coder, To == Here + 1))
    To = Here + 1;
  else
    To = Targets.code(Coder, To, [&] {
      return Target[Count == 1].codeNear(Coder, To, Here + 1);
    });
  return Known == Count ? &Model.way(Index) : nullptr;
}

void LikenessModel::codeLabel(MutableArrayRef<Edge> Ways, size_t Count,
                              const Edge *Same) {
  uint8_t &Own = Ways.back().Label;
  if (Count == 2 && Ways.size() == 2)
    codeSecondLabel(Ways);
  else if (Same && SameLabel[Count > 2].code(Coder, Own == Same->Label))
    Own = Same->Label;
  else
    Own = Count == 2 ? FirstLabel.code(Coder, Own) : Coder.bits(Own, 8);
}

void LikenessModel::codePriors(MutableArrayRef<Edge> Ways, KnownBlock Model) {
  if (Ways.size() > 2) {
    uint8_t Steps = 0;
    for (Edge &E : Ways) {
      Steps = CasePrior.codeNear(Coder, encodePrior(E.Prior), Steps);
      E.Prior = decodePrior(Steps);
    }
    return;
  }
  // With a profile, another copy tells more than the IR's guess.
  for (const KnownBlock Other :
       {Like, Like.Cfg == Model.Cfg ? KnownBlock() : Model}) {
    if (!Other || Other->Out.size() != 2)
      continue;
    const bool IsSwapped = Other.way(0).Label != Ways[0].Label;
    const auto Priors =
        std::tie(Other.way(IsSwapped).Prior, Other.way(!IsSwapped).Prior);
    auto Own = std::tie(Ways[0].Prior, Ways[1].Prior);
    if (SameOdds[(isPeer(Other) * 2) + (Why >= Earlier)].code(Coder,
                                                              Own == Priors)) {
      Own = Priors;
      return;
    }
  }
  codeOdds(Ways);
}

void LikenessModel::codeBlock(const Graph &Given, const Origins &From) {
  Graph &Cfg = Graphs.back();
  Here = Cfg.size();
  const Block None;
  const Block &Own = Here < Given.size() ? Given.Blocks[Here] : None;
  Block B;
  B.Print = codePrint(Own.Print, From);
  codeCallees(Own, From, B);

  const uint32_t Usual = flagsOf(Like ? *Like : None);
  const uint32_t Bits = Usual ^ Flags.code(Coder, flagsOf(Own) ^ Usual);
  B.IsLandingPad = Bits & 1;
  B.JumpsIndirectly = Bits & 2;
  B.IsPinned = Bits & 4;
  size_t Count = Like ? Like->Out.size() : 1 + (Why != Blank);
  if (!SameDegree[Why].code(Coder, Own.Out.size() == Count))
    Count = Degree.code(Coder, Own.Out.size());
  if (IsBare) {
    B.Id = Here;
    B.Print.Code = hashCallees(B);
  } else {
    codeMachineFields(Own, B, Count > 1);
  }

  const KnownBlock Model = From.empty() ? Like : From.back();
  SmallVector<Edge, 2> Ways;
  for (size_t I = 0, NextWay = 0; I < Count && (I < 2 || goesOn()); ++I) {
    Edge &E = Ways.emplace_back();
    if (I < Own.Out.size())
      E = Given.Edges[Own.Out[I]];
    E.Source = Here;
    const Edge *Same = codeTarget(Ways, Model, Count, NextWay);
    // A sole edge's label is not stored, so a reader could not go by it.
    if (Count == 1)
      E.Label = Unlabelled;
    else
      codeLabel(Ways, Count, Same);
    B.Out.push_back(Cfg.Edges.size() + I);
  }
  if (Count > 1)
    codePriors(Ways, Model);
  append_range(Cfg.Edges, Ways);

  if (Why != Blank) {
    LastExact[B.Print.Exact] = LastShape[B.Print.Shape] = History.size();
    History.push_back({&Cfg, Here});
  }
  if (!From.empty())
    LastCopy[&*From.back()] = {&Cfg, Here};
  Cfg.Blocks.push_back(std::move(B));
}

Graph &LikenessModel::startGraph(const Graph &Given) {
  Graph &Cfg = Graphs.emplace_back();
  Targets.clear();
  Contexts.use(0);
  Cfg.Context = Contexts.code(Coder, Given.Context,
                              [&] { return Coder.bits(Given.Context, 32); });
  return Cfg;
}

const Graph &LikenessModel::codeIr(const Graph &Given) {
  const Graph &Cfg = startGraph(Given);
  IsBare = Bare.code(Coder, all_of(enumerate(Given.Blocks), [](auto Each) {
                       const Block &B = Each.value();
                       return B.Id == Each.index() && B.Size == 0 &&
                              B.Print.Code == hashCallees(B);
                     }));
  const uint32_t Count = BlockCount.code(Coder, Given.size());
  while (Cfg.size() < Count && goesOn())
    codeBlock(Given, {});
  return Cfg;
}

const Graph &LikenessModel::codeMachine(const Graph &Given,
                                        ArrayRef<Origins> From) {
  IsMachine = true;
  for (const auto [B, Own] : enumerate(From))
    for (const KnownBlock Origin : Own)
      Copies[&*Origin].push_back(B);
  const Graph &Cfg = startGraph(Given);
  while (Cfg.size() < From.size() && goesOn())
    codeBlock(Given, From[Cfg.size()]);
  return Cfg;
}

} // namespace stalemate
