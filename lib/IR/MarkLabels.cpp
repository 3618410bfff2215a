#include "stalemate/IR/MarkLabels.h"
#include "stalemate/Graph/Hashing.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace stalemate {

namespace {

/// No source language allows this name for a label of the user's.
constexpr StringLiteral LabelPrefix = "stalemate:";
/// After it come the meanings in hexadecimal, sorted by path.
constexpr size_t PathDigits = 8, FunctionDigits = 16, PlaceDigits = 8,
                 MeaningDigits = PathDigits + FunctionDigits + PlaceDigits;

InlinePath extended(InlinePath Path, const DILocation &Call) {
  return static_cast<InlinePath>(mix(Path, keyOf(Call)));
}

uint64_t fromHexDigits(StringRef Digits) {
  uint64_t Number = 0;
  return Digits.getAsInteger(16, Number) ? 0 : Number;
}

std::optional<Mark> findMeaning(StringRef Meanings, InlinePath Path) {
  auto PathAt = [&](size_t Index) {
    return fromHexDigits(Meanings.substr(Index * MeaningDigits, PathDigits));
  };
  const auto All = seq<size_t>(Meanings.size() / MeaningDigits);
  const auto Found =
      partition_point(All, [&](size_t Index) { return PathAt(Index) < Path; });
  if (Found == All.end() || PathAt(*Found) != Path)
    return std::nullopt;
  const StringRef Rest = Meanings.substr((*Found * MeaningDigits) + PathDigits);
  return Mark::unpack(fromHexDigits(Rest.take_front(FunctionDigits)),
                      fromHexDigits(Rest.substr(FunctionDigits, PlaceDigits)));
}

/// LLVM cannot read a label back from text unless it has a file and a line.
DILabel *labelNamed(DILocalScope &Scope, StringRef Name, uint32_t Number,
                    uint32_t Runs) {
  return DILabel::get(Scope.getContext(), &Scope, Name,
                      Scope.getSubprogram()->getUnit()->getFile(),
                      /*Line=*/Number + 1, /*Column=*/Runs,
                      /*IsArtificial=*/true,
                      /*CoroSuspendIdx=*/std::nullopt);
}

} // namespace

uint32_t keyOf(const DILocation &Place) {
  const DISubprogram &Function = *Place.getScope()->getSubprogram();
  const StringRef Name = Function.getLinkageName().empty()
                             ? Function.getName()
                             : Function.getLinkageName();
  return mix(xxh3_64bits(Name), Place.getLine(), Place.getColumn(),
             Place.getDiscriminator()) |
         1;
}

// LLVM drops the labels of a scope that has no code left, so this is in the
// function's own scope.
const DILocation &siteLocation(const DILocation &Call) {
  return *DILocation::get(Call.getContext(), keyOf(Call), /*Column=*/0,
                          Call.getScope()->getSubprogram(),
                          Call.getInlinedAt());
}

InlinePath inlinePathOf(const DILocation &Place) {
  InlinePath Path = 0;
  for (const DILocation *Call = Place.getInlinedAt(); Call;
       Call = Call->getInlinedAt())
    Path = extended(Path, *Call);
  return Path;
}

DILabel *makeLabel(DILocalScope &Scope, const LabelMeanings &Meanings,
                   uint32_t Number) {
  std::string Name = LabelPrefix.str();
  raw_string_ostream OS(Name);
  for (const auto &[Path, Own] : Meanings) {
    assert(Own.Detail == 0 && "a label has no room for the detail");
    OS << format_hex_no_prefix(Path, PathDigits)
       << format_hex_no_prefix(Own.Function, FunctionDigits)
       << format_hex_no_prefix(Own.pack(), PlaceDigits);
  }
  return labelNamed(Scope, Name, Number, /*Runs=*/0);
}

uint32_t numberOf(const DILabel &Label) { return Label.getLine() - 1; }

DILabel *multiplied(const DILabel &Label, uint32_t Runs) {
  return labelNamed(*Label.getScope(), Label.getName(), numberOf(Label),
                    std::max(Label.getColumn(), 1U) * Runs);
}

bool isMarkLabel(const DILabel &Label) {
  return Label.getName().starts_with(LabelPrefix);
}

SmallVector<DbgLabelRecord *, 4> markLabelsBefore(const Instruction &I) {
  SmallVector<DbgLabelRecord *, 4> Labels;
  for (DbgRecord &Record : I.getDbgRecordRange())
    if (auto *Copy = dyn_cast<DbgLabelRecord>(&Record);
        Copy && isMarkLabel(*Copy->getLabel()))
      Labels.push_back(Copy);
  return Labels;
}

SmallVector<DbgLabelRecord *, 4> markLabelsIn(const BasicBlock &BB) {
  SmallVector<DbgLabelRecord *, 4> Labels;
  for (const Instruction &I : BB)
    append_range(Labels, markLabelsBefore(I));
  return Labels;
}

std::optional<Mark> markOf(const DbgLabelRecord &Copy) {
  const StringRef Meanings =
      Copy.getLabel()->getName().drop_front(LabelPrefix.size());
  InlinePath Path = 0;
  std::optional<Mark> Best = findMeaning(Meanings, Path);
  for (const DILocation *Call = Copy.getDebugLoc().getInlinedAt(); Call;
       Call = Call->getInlinedAt()) {
    Path = extended(Path, *Call);
    if (const std::optional<Mark> Longer = findMeaning(Meanings, Path))
      Best = Longer;
  }
  if (!Best || Best->Function == 0)
    return std::nullopt;
  if (Best->Kind == Mark::BlockRan)
    Best->Detail = Copy.getLabel()->getColumn();
  return Best;
}

} // namespace stalemate
