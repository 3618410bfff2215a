// Counts of blocks and edges from samples of the program counter alone.

#ifndef STALEMATE_INFER_SAMPLEFIT_H
#define STALEMATE_INFER_SAMPLEFIT_H

#include "stalemate/Graph/Graph.h"
#include "llvm/ADT/ArrayRef.h"

namespace stalemate {

struct BlockSamples {
  double Samples = 0;
  double Instructions = 0;
  unsigned Calls = 0;
  /// The block that can enter this one without a jump.
  BlockIndex FallsFrom = NoBlock;
};

struct SampledFunction {
  /// Only its shape, priors, fingerprints and callees are read. Null if the
  /// function has no samples, which tells that its callers rarely call it.
  const Graph *Cfg = nullptr;
  std::vector<BlockSamples> Blocks;
  /// hashName() of each of its names.
  llvm::SmallVector<uint32_t, 1> Names;
};

/// The count of a block that draws one sample for each of its instructions.
inline constexpr double CountsPerSample = 1e5;

/// The counts that best explain the samples of one program, by function. A
/// block without samples gets a count of zero only where there were enough of
/// them to tell, or where the compiler was sure. Without fingerprints there are
/// no edges to fit, and each block stands by itself.
std::vector<Flow> fitSamples(llvm::ArrayRef<SampledFunction> Functions);

} // namespace stalemate

#endif
