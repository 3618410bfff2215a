// Runs the programs that the tool relies on, never through a shell.

#ifndef STALEMATE_PROCESS_PROGRAMS_H
#define STALEMATE_PROCESS_PROGRAMS_H

#include "stalemate/Process/Descriptor.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include <map>
#include <sys/types.h>

namespace stalemate {

/// The path of a program on PATH; otherwise an error that ends in `Advice`.
llvm::Expected<std::string> findProgram(llvm::StringRef Name,
                                        llvm::StringRef Advice);

/// For execv(). It points into `Command`.
std::vector<char *> argumentVector(llvm::ArrayRef<std::string> Command);

/// Hands `Read` the program's stdout while it runs, and returns what it wrote
/// on stderr. If it fails, that is the error.
llvm::Expected<std::string>
readFromProgram(llvm::ArrayRef<llvm::StringRef> Command,
                llvm::function_ref<llvm::Error(const Descriptor &)> Read);

/// The lines of the program's stdout that are not blank or comments.
llvm::Expected<std::vector<std::string>>
outputOf(llvm::ArrayRef<llvm::StringRef> Command);

/// The paths of the shared libraries that a program starts with, by their
/// names.
std::map<std::string, std::string> librariesOf(llvm::StringRef Program);

/// A program that works beside the recorded ones, out of the terminal's reach.
/// Its input ends when this does, also if the tool is killed.
class Helper {
public:
  Helper() = default;
  Helper(const Helper &) = delete;
  Helper &operator=(const Helper &) = delete;
  ~Helper() { finish(); }

  /// Sends a byte to its stdin, and tells whether that came back on its stdout.
  /// Its stderr goes to the file `Log`.
  bool startAndAwaitEcho(llvm::ArrayRef<std::string> Command,
                         const std::string &Log);
  /// Runs a function in a copy of this process, which has no descriptor but its
  /// end of socket(), and no signal handler.
  llvm::Error startFunction(int SocketType,
                            llvm::function_ref<void(int Socket)> Work);
  const Descriptor &socket() const { return Socket; }
  pid_t id() const { return Process; }
  /// Whether it has ended with an error, or by a signal that is no request to
  /// stop. This does not wait.
  bool hasFailed();
  /// Closes its input, and waits for it to end.
  void finish();
  /// The same for one that may not be listening.
  void kill();

private:
  void reap(int Options);

  pid_t Process = 0;
  Descriptor Socket;
  bool Failed = false;
};

/// Whether this child of the tool is a Helper, and so is not to be recorded.
bool isHelper(pid_t Process);

} // namespace stalemate

#endif
