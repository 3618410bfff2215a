#include "Command.h"
#include "Conversion.h"
#include "stalemate/Binary/Loader.h"

using namespace llvm;
using namespace stalemate;

static Expected<int> convert();

static Command Convert("convert", "Make a profile from recorded samples",
                       R"(EXAMPLE:
  stalemate convert --binary app -o app.prof callgrind.out
)",
                       convert);

static cl::list<std::string>
    BinaryPaths("binary", cl::sub(Convert), cl::value_desc("file"),
                cl::desc("An executable or shared library that ran, or its "
                         "debug file; may be repeated"));
static cl::opt<std::string>
    OutputPath("o", cl::sub(Convert), cl::init("-"), cl::value_desc("file"),
               cl::desc("The profile (default: stdout)"));
static cl::list<std::string> InputPaths(cl::Positional, cl::sub(Convert),
                                        cl::desc("INPUT..."));

static Expected<int> convert() {
  if (BinaryPaths.empty() || InputPaths.empty())
    return createStringError("convert needs --binary and an input, as in: "
                             "stalemate convert --binary app -o app.prof "
                             "perf.data");
  Expected<std::vector<Binary>> Binaries = loadBinaries(BinaryPaths, warn);
  if (!Binaries)
    return Binaries.takeError();
  Recording Samples;
  for (Binary &File : *Binaries)
    Samples.add(std::move(File));

  for (const std::string &Path : InputPaths)
    if (Error Failure = readInput(Path, Samples))
      return Failure;
  if (Error Failure = writeRecording(Samples, OutputPath))
    return Failure;
  return 0;
}
