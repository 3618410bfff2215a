// A binary arithmetic coder, and adaptive models of numbers on top of it.
//
// One function serves both directions, so the two cannot disagree: it is given
// the value to write, which a reader ignores, and returns the value that was
// written or read.

#ifndef STALEMATE_LIB_GRAPH_RANGECODER_H
#define STALEMATE_LIB_GRAPH_RANGECODER_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/MathExtras.h"
#include <array>
#include <string>
#include <vector>

namespace stalemate {

class RangeCoder {
public:
  /// Writes.
  RangeCoder() = default;
  /// Reads.
  explicit RangeCoder(llvm::StringRef Bytes) : Input(Bytes), IsReading(true) {
    for (unsigned I = 0; I < sizeof(Point); ++I)
      readByte();
  }

  /// `Chance` is that of a one, in 65,536ths.
  LLVM_ATTRIBUTE_ALWAYS_INLINE bool bit(bool Given, uint32_t Chance) {
    const uint32_t Split = Low + (uint64_t{High - Low} * Chance >> 16);
    const bool Bit = IsReading ? Point <= Split : Given;
    // No branch, since the bit is often a toss of a coin.
    const uint32_t Mask = -uint32_t{Bit};
    High ^= (High ^ Split) & Mask;
    Low ^= (Low ^ (Split + 1)) & ~Mask;
    if ((Low ^ High) >> 24 == 0)
      shiftSettledBytes();
    return Bit;
  }

  /// Bits that nothing predicts, the highest first.
  uint32_t bits(uint32_t Given, unsigned Width) {
    uint32_t Value = 0;
    while (Width-- > 0)
      Value = Value << 1 | bit(Given >> Width & 1, 1 << 15);
    return Value;
  }

  /// One more byte lands inside the range, since a reader adds zeros.
  std::string finish() { return Output + static_cast<char>((Low >> 24) + 1); }

  bool isReading() const { return IsReading; }
  size_t inputSize() const { return Input.size(); }
  void reject() { IsRejected = true; }
  /// Nothing impossible was read so far, and nothing from past the end.
  bool isSound() const {
    return !IsRejected && Position <= Input.size() + Padding;
  }
  bool isAtEnd() const { return Position == Input.size() + Padding; }

private:
  static constexpr size_t Padding = 3;

  LLVM_ATTRIBUTE_NOINLINE void shiftSettledBytes() {
    for (; (Low ^ High) >> 24 == 0; Low <<= 8, High = High << 8 | 0xff)
      if (IsReading)
        readByte();
      else
        Output += static_cast<char>(Low >> 24);
  }

  void readByte() {
    Point = Point << 8 |
            (Position < Input.size() ? Input.bytes_begin()[Position] : 0);
    ++Position;
  }

  uint32_t Low = 0, High = UINT32_MAX, Point = 0;
  std::string Output;
  llvm::StringRef Input;
  size_t Position = 0;
  bool IsReading = false, IsRejected = false;
};

/// Learns how often a bit is one.
class BitModel {
public:
  bool code(RangeCoder &Coder, bool Given) {
    // A bit always costs something, so a short record cannot hold a huge graph.
    constexpr int Least = 1 << 10, Most = (1 << 16) - Least, Memory = 48;
    const bool Bit = Coder.bit(Given, Chance);
    Seen += Seen < Memory;
    Chance =
        std::clamp(Chance + (((Bit << 16) - Chance) / (Seen + 1)), Least, Most);
    return Bit;
  }

private:
  uint16_t Chance = 1 << 15;
  uint8_t Seen = 0;
};

/// Exp-Golomb code. It learns the length, and the bit after the leading one.
class NumberModel {
public:
  /// The first guess is that values have about `Scale` bits.
  explicit NumberModel(unsigned Scale = 0) : Scale(Scale) {}

  uint32_t code(RangeCoder &Coder, uint32_t Given) {
    const uint64_t Shifted = Given + (uint64_t{1} << Scale);
    unsigned Length = Scale;
    while (Length < MaxLength &&
           IsLonger[Length].code(Coder, Shifted >> (Length + 1) != 0))
      ++Length;
    if (Length == 0)
      return 0;
    const uint64_t Top =
        2 | Second[Length].code(Coder, Shifted >> (Length - 1) & 1);
    return (Top << (Length - 1) | Coder.bits(Shifted, Length - 1)) -
           (uint64_t{1} << Scale);
  }

  /// A value that is often `Base` or near it, on either side.
  uint32_t codeNear(RangeCoder &Coder, uint32_t Given, uint32_t Base) {
    const uint32_t Gap = Given - Base;
    const uint32_t Folded = code(Coder, Gap << 1 ^ -(Gap >> 31));
    return Base + (Folded >> 1 ^ -(Folded & 1));
  }

private:
  static constexpr unsigned MaxLength = 32;

  unsigned Scale;
  std::array<BitModel, MaxLength + 1> IsLonger, Second;
};

/// The values that came last, each of which can be named by its rank.
template <typename Value> class RecentValues {
public:
  /// Bounds the time of a search.
  static constexpr size_t Capacity = 1024;

  explicit RecentValues(llvm::ArrayRef<Value> Likely = {}, unsigned Scale = 0)
      : Values(Likely.rbegin(), Likely.rend()), Rank(Scale) {}

  size_t size() const { return Values.size(); }
  /// The latest has rank zero. It is size() for a value that is not there.
  uint32_t rankOf(const Value &Wanted) const {
    return llvm::find(llvm::reverse(Values), Wanted) - Values.rbegin();
  }
  const Value &at(uint32_t Wanted) const { return Values.rbegin()[Wanted]; }

  void promote(uint32_t Known) {
    std::rotate(Values.end() - Known - 1, Values.end() - Known, Values.end());
  }
  void add(Value New) {
    if (size() == Capacity)
      Values.erase(Values.begin(), Values.begin() + (Capacity / 4));
    Values.push_back(std::move(New));
  }
  /// Makes it the latest, whether it is there or not.
  void use(const Value &Given) {
    if (const uint32_t Found = rankOf(Given); Found < size())
      promote(Found);
    else
      add(Given);
  }
  void clear() { Values.clear(); }

  /// `CodeNew` codes a value that is not there.
  template <typename Function>
  Value code(RangeCoder &Coder, const Value &Given, Function CodeNew) {
    uint32_t Found = Coder.isReading() ? 0 : rankOf(Given);
    if (Values.empty() || !IsKnown.code(Coder, Found < size())) {
      add(CodeNew());
      return Values.back();
    }
    Found = Rank.code(Coder, Found);
    if (Found < size())
      promote(Found);
    else
      Coder.reject();
    return Values.back();
  }

private:
  std::vector<Value> Values;
  BitModel IsKnown;
  NumberModel Rank;
};

} // namespace stalemate

#endif
