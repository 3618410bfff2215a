// libFuzzer's entry points, for the harness that --parser=NAME chooses.

#include "Harnesses.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;
using namespace stalemate::fuzz;

static const Harness *Chosen = nullptr;

// NOLINTNEXTLINE(readability-non-const-parameter): libFuzzer's signature.
extern "C" int LLVMFuzzerInitialize(int *Count, char ***Arguments) {
  for (StringRef Argument : ArrayRef(*Arguments, *Count))
    if (Argument.consume_front("--parser="))
      for (const Harness &Candidate : Harnesses)
        if (Candidate.Name == Argument)
          Chosen = &Candidate;
  if (!Chosen) {
    errs() << "--parser= has to name a directory of test/Fuzz/Inputs\n";
    std::exit(1);
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *Data, size_t Size) {
  Chosen->Run({reinterpret_cast<const char *>(Data), Size});
  return 0;
}
