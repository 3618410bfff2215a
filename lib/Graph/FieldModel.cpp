#include "FieldModel.h"
#include "Priors.h"
#include "stalemate/Graph/Hashing.h"

using namespace llvm;

namespace stalemate {

/// The commonest in a set of C and C++ programs, from the most common on: loads
/// and stores at small offsets, comparisons with zero, and the like.
static constexpr std::array<uint16_t, 256> CommonTokens = {
    0x2584, 0x84b9, 0xb239, 0x8498, 0x77cc, 0x8e80, 0x7b65, 0xf104, 0x3c23,
    0x8bf6, 0x1896, 0x3caa, 0x818c, 0x2e23, 0x30e2, 0xcdc0, 0x9ebf, 0x31d4,
    0xd07b, 0x5ad7, 0xa722, 0xba92, 0x66ed, 0x49bf, 0x958b, 0xeeed, 0x88c9,
    0xda43, 0xa24a, 0x2983, 0x9ac3, 0xef65, 0xa6b9, 0x94eb, 0xc243, 0x3b3a,
    0x9401, 0x6460, 0x102f, 0x732b, 0xe103, 0xae21, 0x7058, 0x784b, 0x78f0,
    0x7418, 0xb365, 0x7f41, 0x35b7, 0x05c6, 0xa640, 0x825d, 0x2128, 0xf468,
    0x1c2b, 0xfbfc, 0xd2dd, 0x244b, 0x646e, 0xbb02, 0x5de1, 0x1dd8, 0xc383,
    0x8026, 0x815d, 0x30b2, 0x1921, 0x6378, 0x8917, 0x2f2f, 0xf755, 0x77a1,
    0x4893, 0x535d, 0x0713, 0xcd77, 0x69ad, 0x0143, 0xf310, 0x92f3, 0xac07,
    0xe886, 0xb94b, 0x5b0c, 0x0399, 0xe543, 0xb02a, 0x61e2, 0xae56, 0x1732,
    0x6322, 0xe0a1, 0xf83b, 0x1c96, 0xbeac, 0x7eb7, 0x3f8b, 0x8b32, 0x0607,
    0x3474, 0x92eb, 0xccc7, 0x55c1, 0x7e81, 0x386d, 0xf18a, 0xabcb, 0x29a7,
    0x6fd7, 0x1ecd, 0xa9f0, 0x6c6f, 0x2695, 0xc141, 0x5cc7, 0x88d1, 0x37af,
    0x91a4, 0x6034, 0xbab7, 0x7492, 0x7c9f, 0x091f, 0xeae5, 0x33e8, 0x3777,
    0xd931, 0xba3e, 0x5945, 0x7c76, 0x36f6, 0x29fa, 0x243c, 0xe243, 0x702a,
    0xa8de, 0x8b3a, 0x5cc0, 0xf642, 0xf4c4, 0xa09d, 0x4ccb, 0x1365, 0x7531,
    0xc635, 0x46eb, 0xec0b, 0x2863, 0xbcf8, 0xa3e1, 0x5af9, 0x581f, 0x212d,
    0xf26e, 0x9885, 0xd1c2, 0x232d, 0x40d2, 0x8fb1, 0xccb9, 0x3e4e, 0x808f,
    0x1dce, 0x24d6, 0x7497, 0xf3fe, 0x74bf, 0x5f31, 0xf71e, 0x4ed1, 0x6669,
    0x36c9, 0x5fd1, 0x8a43, 0x12ec, 0xbfbd, 0x3c90, 0xa982, 0x9604, 0x850d,
    0x5968, 0x909a, 0xc578, 0xcbf3, 0x300d, 0x0af3, 0x80c1, 0x1acd, 0x19c2,
    0xddce, 0x9ff0, 0x6206, 0x2436, 0x5c50, 0xfc1a, 0x0c25, 0x45d1, 0x11db,
    0x31d3, 0xe81b, 0x299a, 0x4dcf, 0x9a58, 0x7bd4, 0xe430, 0x0543, 0x1063,
    0x65bd, 0x6fb9, 0x1078, 0x5156, 0xece2, 0x6bde, 0x270a, 0x7c71, 0xb246,
    0xad89, 0x0458, 0xb84b, 0xd8ce, 0x7c4f, 0x6ec3, 0x9fbb, 0xdc9f, 0x9c96,
    0x5549, 0xd099, 0xd8dc, 0x8e6d, 0x40e9, 0xc96a, 0xf7aa, 0xb9fb, 0xe397,
    0x5abe, 0x3b89, 0x1356, 0x5093, 0xdbb5, 0x7157, 0xd949, 0x0365, 0xeefe,
    0xe32a, 0x28eb, 0x121b, 0x1fc3, 0x4d93, 0x8e4c, 0x2dd3, 0x05b0, 0x86bb,
    0x68e6, 0xfda3, 0x3b5d, 0x4813};
/// LLVM's usual guesses for the two ways of a branch, as encodePrior() twice.
static constexpr std::array<uint16_t, 7> CommonOdds = {
    0x1010, 0x0b17, 0x170b, 0x0150, 0x5001, 0x00ff, 0xff00};

uint64_t mixCallees(uint64_t Start, ArrayRef<uint32_t> Callees) {
  for (const uint32_t Callee : Callees)
    Start = mix(Start, Callee);
  return Start;
}

FieldModel::FieldModel(RangeCoder &Coder)
    : Coder(Coder), Seen(CommonTokens), Odds(CommonOdds, 1) {}

bool FieldModel::isCommon(uint16_t Token) {
  constexpr size_t Commonest = 32;
  return is_contained(ArrayRef(CommonTokens).take_front(Commonest), Token);
}

FunctionFacts FieldModel::codeFacts(const FunctionFacts &Given, uint32_t Unit) {
  FunctionFacts Facts;
  Facts.Unit = Unit;
  Facts.IrHash = Coder.bits(Given.IrHash, 16);
  Facts.IsShared = flag(Given.IsShared);
  Facts.IsOptNone = flag(Given.IsOptNone);
  Facts.HasWeights = flag(Given.HasWeights);
  if (Facts.HasWeights) {
    const uint32_t High = NumberModel().code(Coder, Hi_32(Given.EntryCount));
    Facts.EntryCount =
        Make_64(High, NumberModel(8).code(Coder, Lo_32(Given.EntryCount)));
  }
  return Facts;
}

/// Tokens are a set, so both their ranks and the new values go in rising order,
/// as gaps.
Tokens FieldModel::codeTokens(const Tokens &Given) {
  assert(adjacent_find(Given, std::greater_equal<>()) == Given.end() &&
         "tokens are sorted and distinct");
  SmallVector<uint32_t, Fingerprint::MaxTokens> Ranks, Fresh;
  for (const uint16_t Token : Given)
    if (const uint32_t Rank = Seen.rankOf(Token); Rank < Seen.size())
      Ranks.push_back(Rank);
    else
      Fresh.push_back(Token);
  sort(Ranks);
  Ranks.resize(
      atMost(KnownTokens.code(Coder, Ranks.size()), Fingerprint::MaxTokens));
  Fresh.resize(atMost(NewTokens.code(Coder, Fresh.size()),
                      Fingerprint::MaxTokens - Ranks.size()));
  Tokens Result;
  uint32_t Least = 0;
  for (uint32_t &Rank : Ranks) {
    Rank = atMost(Least + TokenGap.code(Coder, Rank - Least), Seen.size() - 1);
    Least = Rank + 1;
    Result.push_back(Seen.at(Rank));
    // This leaves the higher ranks as they are.
    Seen.promote(Rank);
  }
  Least = 0;
  for (auto [Done, Token] : enumerate(Fresh)) {
    // The gap in steps of about its expected size, and then the rest.
    const uint32_t Range = (1 << 16) - std::min<uint32_t>(Least, UINT16_MAX);
    const size_t Left = Fresh.size() - Done;
    const unsigned Width =
        Left == 1 ? Log2_32_Ceil(Range) : Log2_32((Range / (Left + 1)) | 1);
    uint32_t Steps = 0;
    while (Left > 1 && Coder.isSound() &&
           flag((Token - Least) >> Width > Steps))
      ++Steps;
    Token = atMost(Least + (Steps << Width) + Coder.bits(Token - Least, Width),
                   UINT16_MAX);
    Least = Token + 1;
    Result.push_back(Token);
    Seen.add(Token);
  }
  sort(Result, std::less<>());
  return Result;
}

/// The low half of a callee's hash is mostly one of the block's tokens.
uint32_t FieldModel::codeCallee(uint32_t Given, const Tokens &Sample) {
  return Callees.code(Coder, Given, [&] {
    const auto *Token = find(Sample, static_cast<uint16_t>(Given));
    if (Sample.empty() || !CalleeIsToken.code(Coder, Token != Sample.end()))
      return Coder.bits(Given, 32);
    const uint32_t Low =
        itemOf(Sample,
               Coder.bits(Token - Sample.begin(), Log2_32_Ceil(Sample.size())));
    return Coder.bits(Given >> 16, 16) << 16 | Low;
  });
}

/// Fingerprint::Code hashes the constant that the block's branch tests, which
/// is mostly small, and its callees. Where that guess fails, it is spelled out.
uint16_t FieldModel::codeMachinePrint(uint16_t Given, ArrayRef<uint32_t> Called,
                                      bool Branches) {
  auto HashOf = [&](uint64_t Code) {
    return static_cast<uint16_t>(mix(mixCallees(Code, Called)));
  };
  const uint32_t Tries = Branches && Called.size() <= 2 ? 64 : 1;
  uint32_t Small = 0;
  while (!Coder.isReading() && Small < Tries && HashOf(Small) != Given)
    ++Small;
  if (HasSmallConstant.code(Coder, Small < Tries))
    return HashOf(Tries > 1 && HasConstant.code(Coder, Small > 0)
                      ? 1 + Constant.code(Coder, Small - 1)
                      : 0);
  return MachinePrints.code(Coder, Given,
                            [&] { return Coder.bits(Given, 16); });
}

/// It is mostly the other of true and false, or none as well.
void FieldModel::codeSecondLabel(MutableArrayRef<Edge> Ways) {
  Ways[1].Label =
      SecondLabel.codeNear(Coder, Ways[1].Label,
                           Ways[0].Label == Unlabelled ? 0 : Ways[0].Label ^ 3);
}

void FieldModel::codeOdds(MutableArrayRef<Edge> Ways) {
  const uint16_t Given =
      encodePrior(Ways[0].Prior) << 8 | encodePrior(Ways[1].Prior);
  const uint16_t Both =
      Odds.code(Coder, Given, [&] { return Coder.bits(Given, 16); });
  Ways[0].Prior = decodePrior(Both >> 8);
  Ways[1].Prior = decodePrior(Both);
}

} // namespace stalemate
