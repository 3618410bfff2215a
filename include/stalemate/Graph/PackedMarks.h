// What a build with marks stores, packed. Most IR blocks repeat others of their
// file, and most of a machine graph repeats the IR graphs that its marks name.
// docs/fingerprints.md gives the layouts.

#ifndef STALEMATE_GRAPH_PACKEDMARKS_H
#define STALEMATE_GRAPH_PACKEDMARKS_H

#include "stalemate/Graph/Marks.h"
#include <map>

namespace stalemate {

using IrFunctionsById = std::map<uint64_t, IrFunction>;

/// The usual IrFunction::Id, which takes no room in packIrFunctions().
uint64_t hashIrFunction(IrFunction Function);

/// One string of the section IrSectionName. It holds no NUL. The graphs have
/// to be sound, with tokens that are sorted and distinct.
std::string packIrFunctions(llvm::ArrayRef<IrFunction> Functions);
/// Also reads the base 64 of older builds.
llvm::Expected<std::vector<IrFunction>> unpackIrFunctions(llvm::StringRef Text);

/// The first byte of a record that holds packMarkedFunction().
inline constexpr uint8_t MarkedRecord = 3;

/// All that packFunction() and encodeMarks() store. The marks are in blocks of
/// the graph. Those of `Known` that they name are needed to read it back.
std::string packMarkedFunction(const Graph &Cfg, const FunctionFacts &Facts,
                               llvm::ArrayRef<PlacedMark> Marks,
                               const IrFunctionsById &Known);

struct MarkedFunction {
  /// For decodeGraph(), which also checks it.
  std::string Graph;
  FunctionFacts Facts;
  /// By IR function, and then in the order of the graph's blocks.
  std::vector<PlacedMark> Marks;
};

llvm::Expected<MarkedFunction>
unpackMarkedFunction(llvm::StringRef Bytes, const IrFunctionsById &Known);

} // namespace stalemate

#endif
