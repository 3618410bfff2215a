#include "stalemate/Graph/Marks.h"
#include "PlainBytes.h"
#include "llvm/Support/MathExtras.h"
#include <map>

using namespace llvm;

namespace stalemate {

namespace {

constexpr uint8_t IrRecordVersion = 1;
constexpr unsigned KindBits = 2;

} // namespace

std::string encodeIrFunction(const IrFunction &Function) {
  PlainWriter Out;
  Out.number(IrRecordVersion);
  Out.word(Function.Id);
  Out.number(Function.IsLocal);
  for (const std::string &Text : {Function.Name, Function.Module,
                                  encodeFacts(Function.Facts), Function.Graph})
    Out.text(Text);
  if (Function.Counters)
    Out.counters(*Function.Counters);
  return Out.Bytes;
}

Expected<IrFunction> decodeIrFunction(StringRef Bytes) {
  if (!Bytes.empty() && Bytes.front() != IrRecordVersion)
    return createStringError("an IR graph needs a newer release of Stalemate");
  PlainReader In(Bytes.substr(1));
  IrFunction Function;
  Function.Id = In.word();
  Function.IsLocal = In.number() != 0;
  Function.Name = In.text();
  Function.Module = In.text();
  const StringRef Facts = In.text();
  Function.Graph = In.text();
  if (In.hasMore())
    Function.Counters = In.counters();
  if (Error Failure = In.finish("an IR graph"))
    return Failure;
  if (Error Failure = decodeFacts(Facts).moveInto(Function.Facts))
    return Failure;
  return Function;
}

uint64_t Mark::pack() const {
  assert(isUInt<BlockBits>(At.Block) && isUInt<OrdinalBits>(At.Ordinal) &&
         "the mark's place fits its bits");
  return ((uint64_t{Detail} << OrdinalBits | At.Ordinal) << KindBits | Kind)
             << BlockBits |
         At.Block;
}

Mark Mark::unpack(uint64_t Function, uint64_t Packed) {
  auto Take = [&](unsigned Bits) {
    return static_cast<uint32_t>(std::exchange(Packed, Packed >> Bits) &
                                 maskTrailingOnes<uint64_t>(Bits));
  };
  Mark Result;
  Result.Function = Function;
  Result.At.Block = Take(BlockBits);
  Result.Kind = static_cast<Meaning>(Take(KindBits));
  Result.At.Ordinal = Take(OrdinalBits);
  Result.Detail = static_cast<uint32_t>(Packed);
  return Result;
}

std::string encodeMarks(ArrayRef<PlacedMark> Marks) {
  std::map<uint64_t, std::vector<PlacedMark>> ByFunction;
  for (const PlacedMark &Copy : Marks)
    ByFunction[Copy.second.Function].push_back(Copy);
  PlainWriter Out;
  Out.number(ByFunction.size());
  for (const auto &[Function, Copies] : ByFunction) {
    Out.word(Function);
    Out.number(Copies.size());
    for (const auto &[BlockId, Copy] : Copies) {
      Out.number(BlockId);
      Out.number(Copy.pack());
    }
  }
  return Out.Bytes;
}

Expected<std::vector<PlacedMark>> decodeMarks(StringRef Bytes) {
  PlainReader In(Bytes);
  std::vector<PlacedMark> Marks;
  In.forEach([&] {
    const uint64_t Function = In.word();
    In.forEach([&] {
      const auto BlockId = static_cast<uint32_t>(In.number());
      Marks.emplace_back(BlockId, Mark::unpack(Function, In.number()));
    });
  });
  if (Error Failure = In.finish("a list of marks"))
    return Failure;
  return Marks;
}

} // namespace stalemate
