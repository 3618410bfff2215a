#include "Inspection.h"
#include "stalemate/Report/Writers.h"

using namespace llvm;
using namespace stalemate;

static Expected<int> explain();

static Command Explain(
    "explain", "Show one function's matches and layout",
    R"(FUNCTION is a symbol or a demangled name, with or without its parameters. Put
`file.c:` before it to choose among static functions of one name.

EXAMPLE:
  stalemate explain --binary app --profile app.prof Parser::next
  stalemate explain --binary app --profile app.prof --dot main | dot -Tsvg >main.svg

EXIT STATUS:
  0  The function was shown.
  1  An error, such as a name that fits no function, or several.
)",
    explain);

static Inspection Inputs(Explain);
static cl::opt<bool> Dot("dot", cl::sub(Explain),
                         cl::desc("Print the old and new graphs for Graphviz"));
static cl::opt<std::string> Name(cl::Positional, cl::sub(Explain),
                                 cl::desc("FUNCTION"));

static Expected<int> explain() {
  if (Name.empty())
    return createStringError("explain needs a function, as in: stalemate "
                             "explain --binary app --profile app.prof main");
  Expected<Replanner &> Program = Inputs.open();
  if (!Program)
    return Program.takeError();
  Expected<FunctionIndex> Which = Program->lookup(Name);
  if (!Which)
    return Which.takeError();
  Expected<PlannedFunction> Function = Program->plan(*Which);
  if (!Function)
    return Function.takeError();
  if (Error Failure = writeResult("-", [&](raw_ostream &OS) {
        (Dot ? writeDot : writeExplanation)(OS, *Function, *Program);
      }))
    return Failure;
  return 0;
}
