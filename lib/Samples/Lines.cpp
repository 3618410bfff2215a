#include "stalemate/Samples/Lines.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;

namespace stalemate {

static constexpr size_t ChunkBytes = size_t(1) << 20;

Error LineReader::refill() {
  Buffer.erase(0, Buffer.size() - Unread.size());
  size_t Filled = Buffer.size();
  Buffer.resize(Filled + ChunkBytes);
  while (File && Filled < Buffer.size()) {
    Expected<size_t> Got = sys::fs::readNativeFile(
        *File, MutableArrayRef(&Buffer[Filled], Buffer.size() - Filled));
    if (!Got)
      return createStringError(Name + ": " + toString(Got.takeError()));
    if (*Got == 0)
      File.reset();
    Filled += *Got;
    BytesRead += *Got;
  }
  Buffer.resize(Filled);
  Unread = Buffer;
  if (OnProgress)
    OnProgress(BytesRead);
  return Error::success();
}

Expected<StringRef> LineReader::peek() {
  if (File && Unread.empty())
    if (Error Failure = refill())
      return Failure;
  return Unread.take_front(ChunkBytes);
}

Error LineReader::forEach(function_ref<Error(StringRef)> Visit) {
  while (File || !Unread.empty()) {
    const size_t End = std::min(Unread.find('\n'), Unread.size());
    if (End == Unread.size() && File && End <= MaxLineBytes) {
      if (Error Failure = refill())
        return Failure;
      continue;
    }
    ++LineNumber;
    if (End > MaxLineBytes)
      return error("the line is longer than 4 MiB");
    StringRef Line = Unread.take_front(End).rtrim();
    Unread = Unread.substr(End + 1);
    // Not only on line 1, since files get concatenated.
    Line.consume_front("\xEF\xBB\xBF");
    StartsParagraph |= Line.empty();
    if (Line.empty() || Line.ltrim(" \t").starts_with("#"))
      continue;
    if (Error Failure = Visit(Line))
      return error(toString(std::move(Failure)));
    StartsParagraph = false;
  }
  return Error::success();
}

Error LineReader::error(const Twine &Cause) const {
  return createStringError(Name + ":" + Twine(LineNumber) + ": " + Cause);
}

std::optional<uint64_t> parseHex(StringRef Word) {
  if (Word.size() > 2 && Word[0] == '0' && toLower(Word[1]) == 'x')
    Word = Word.drop_front(2);
  if (Word.empty())
    return std::nullopt;
  // StringRef::getAsInteger divides for every digit, and perf's text is
  // gigabytes of little else.
  uint64_t Value = 0;
  for (const char C : Word) {
    const unsigned Digit = hexDigitValue(C);
    if (Digit >= 16 || Value >> 60 != 0)
      return std::nullopt;
    Value = Value << 4 | Digit;
  }
  return Value;
}

Error expected(const Twine &What, StringRef Word) {
  if (Word.empty())
    return createStringError("expected " + What + ", but the line ends");
  constexpr size_t MaxShown = 60;
  std::string Shown;
  raw_string_ostream(Shown).write_escaped(Word.take_front(MaxShown), true);
  return createStringError("expected " + What + ", found '" + Shown +
                           (Word.size() > MaxShown ? "...'" : "'"));
}

} // namespace stalemate
