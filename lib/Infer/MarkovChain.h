// A graph as an absorbing Markov chain, solved by eliminating one block after
// another, cheapest first. Control-flow graphs are nearly trees, so the work is
// close to linear; and it does not grow with the trip counts of loops, as that
// of iterating would.

#ifndef STALEMATE_LIB_INFER_MARKOVCHAIN_H
#define STALEMATE_LIB_INFER_MARKOVCHAIN_H

#include "stalemate/Graph/Graph.h"
#include "llvm/ADT/ArrayRef.h"

namespace stalemate {

class MarkovChain {
public:
  /// None if the graph is so dense that one solution would take more than
  /// `MaxSteps` multiplications.
  static std::optional<MarkovChain> create(const Graph &Cfg, size_t MaxSteps);

  /// By edge. What those of a block lack of one, leaves the chain there.
  void setProbabilities(llvm::ArrayRef<double> Probabilities);
  /// From how often each block is entered from outside, to how often it runs.
  void solveVisits(llvm::MutableArrayRef<double> Counts) const;
  /// From what a visit to each block earns, to what is earned from there on.
  void solveValues(llvm::MutableArrayRef<double> Rewards) const;

private:
  /// An edge of the graph, or one that stands for paths through eliminated
  /// blocks.
  struct Link {
    BlockIndex Other;
    uint32_t Weight;
  };
  struct Step {
    BlockIndex Block;
    /// In `Links`: the incoming ones, then the outgoing ones.
    uint32_t In, Out, End;
  };

  llvm::ArrayRef<Link> links(uint32_t Begin, uint32_t End) const {
    return llvm::ArrayRef(Links).slice(Begin, End - Begin);
  }

  std::vector<Step> Steps;
  std::vector<Link> Links;
  /// The weight that each pair of an incoming and an outgoing link adds to.
  std::vector<uint32_t> Bypasses;
  std::vector<uint32_t> WeightOfEdge;
  /// It starts with each block's loop; once the block is eliminated, that is
  /// the number of visits that one arrival makes.
  std::vector<double> Weights;
};

} // namespace stalemate

#endif
