#include "StoredGraphs.h"
#include "stalemate/Host/ModuleView.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/Base64.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace stalemate {

IrFunction describeIr(const Function &F, const Graph &Cfg) {
  IrFunction Described;
  Described.Name = GlobalValue::dropLLVMManglingEscape(F.getName());
  Described.IsLocal = F.hasLocalLinkage();
  // An absolute path differs from one checkout to the next.
  if (const StringRef File = F.getParent()->getSourceFileName();
      Described.IsLocal)
    Described.Module =
        sys::path::is_absolute(File) ? sys::path::filename(File) : File;
  // Nothing of the file goes in, so that all files' copies are one string.
  Described.Facts.IsShared = !Described.IsLocal && factsOf(F).IsShared;
  Described.Facts.Unit = Described.Facts.IsShared ? 0 : factsOf(F).Unit;
  Described.Graph = encodeGraph(Cfg);
  Described.Id = xxh3_64bits(encodeIrFunction(Described));
  return Described;
}

// Assembly is the one place that the optimiser never looks at. Named metadata
// would be copied into each module that imports from this one, and a variable
// that has to be kept stops ThinLTO from exporting some functions.
void storeIrFunctions(Module &M, ArrayRef<IrFunction> Functions) {
  if (Functions.empty())
    return;
  std::string Text =
      (".pushsection " + IrSectionName + ",\"MS\",%progbits,1\n").str();
  for (const IrFunction &Function : Functions)
    Text += ".asciz \"" + encodeBase64(encodeIrFunction(Function)) + "\"\n";
  M.appendModuleInlineAsm(Text + ".popsection");
}

} // namespace stalemate
