// The fields that every packed graph codes in the same way. Binaries in the
// field hold these bytes, so a change needs new kinds of record.

#ifndef STALEMATE_LIB_GRAPH_FIELDMODEL_H
#define STALEMATE_LIB_GRAPH_FIELDMODEL_H

#include "RangeCoder.h"
#include "stalemate/Graph/Codec.h"

namespace stalemate {

using Tokens = decltype(Fingerprint::Tokens);

/// The hash that Fingerprint::Code is made from.
uint64_t mixCallees(uint64_t Start, llvm::ArrayRef<uint32_t> Callees);

class FieldModel {
public:
  explicit FieldModel(RangeCoder &Coder);

protected:
  /// The caller has coded `Unit` already.
  FunctionFacts codeFacts(const FunctionFacts &Given, uint32_t Unit);
  Tokens codeTokens(const Tokens &Given);
  uint32_t codeCallee(uint32_t Given, const Tokens &Sample);
  /// Makes these cheap to name next.
  void expectCallees(llvm::ArrayRef<uint32_t> Likely) {
    for (const uint32_t Callee : Likely)
      Callees.use(Callee);
  }
  static bool isCommon(uint16_t Token);
  uint16_t codeMachinePrint(uint16_t Given, llvm::ArrayRef<uint32_t> Called,
                            bool Branches);
  /// For a block with two edges, once the first one's label is coded.
  void codeSecondLabel(llvm::MutableArrayRef<Edge> Ways);
  /// The priors of a block's two edges.
  void codeOdds(llvm::MutableArrayRef<Edge> Ways);

  bool flag(bool Given) { return Coder.bits(Given, 1) != 0; }
  /// What a writer was given; a reader's list is empty.
  template <typename List> static auto itemOf(const List &Given, size_t At) {
    return At < Given.size() ? Given[At] : typename List::value_type();
  }
  /// The length of a list that is made before its items are read.
  uint32_t atMost(uint32_t Count, size_t Limit) {
    if (Count <= Limit)
      return Count;
    Coder.reject();
    return 0;
  }

  RangeCoder &Coder;

private:
  NumberModel KnownTokens{1}, NewTokens{1}, TokenGap{3}, Constant{2},
      SecondLabel;
  BitModel CalleeIsToken, HasSmallConstant, HasConstant;
  RecentValues<uint16_t> Seen, MachinePrints, Odds;
  RecentValues<uint32_t> Callees{{}, 1};
};

} // namespace stalemate

#endif
