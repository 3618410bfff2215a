// Text, a line at a time, from memory or streamed from a file or pipe.

#ifndef STALEMATE_SAMPLES_LINES_H
#define STALEMATE_SAMPLES_LINES_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/FileSystem.h"
#include <functional>
#include <optional>
#include <string>

namespace stalemate {

class LineReader {
public:
  static constexpr size_t MaxLineBytes = size_t(4) << 20;

  /// `Text` has to outlive the reader.
  LineReader(llvm::StringRef Name, llvm::StringRef Text)
      : Name(Name), Unread(Text) {}
  /// Does not close `File`.
  LineReader(llvm::StringRef Name, llvm::sys::fs::file_t File)
      : Name(Name), File(File) {}
  LineReader(const LineReader &) = delete;
  LineReader &operator=(const LineReader &) = delete;

  /// Told the bytes read so far, now and then.
  std::function<void(uint64_t)> OnProgress;

  /// The first megabyte or so, which forEach() will still see.
  llvm::Expected<llvm::StringRef> peek();
  /// Visits each line that is not blank or a `#` comment, without the white
  /// space at its end. An error comes back as `name:line: cause`.
  llvm::Error forEach(llvm::function_ref<llvm::Error(llvm::StringRef)> Visit);

  llvm::StringRef name() const { return Name; }
  /// Whether a blank line, or nothing, came before the one being visited.
  bool startsParagraph() const { return StartsParagraph; }
  /// `name:line: cause`, for the line read last.
  llvm::Error error(const llvm::Twine &Cause) const;

private:
  llvm::Error refill();

  std::string Name;
  /// Reset at its end.
  std::optional<llvm::sys::fs::file_t> File;
  std::string Buffer;
  llvm::StringRef Unread;
  uint64_t BytesRead = 0;
  uint64_t LineNumber = 0;
  bool StartsParagraph = true;
};

/// Removes the first word of `Text` and returns it; empty if there is none.
inline llvm::StringRef takeWord(llvm::StringRef &Text) {
  auto IsBlank = [](char C) { return C == ' ' || C == '\t'; };
  const char *Begin = llvm::find_if_not(Text, IsBlank);
  const char *End = std::find_if(Begin, Text.end(), IsBlank);
  Text = llvm::StringRef(End, Text.end() - End);
  return llvm::StringRef(Begin, End - Begin);
}

/// With or without `0x`.
std::optional<uint64_t> parseHex(llvm::StringRef Word);

/// `expected What, found 'Word'`, with `Word` made short and printable.
llvm::Error expected(const llvm::Twine &What, llvm::StringRef Word);

} // namespace stalemate

#endif
