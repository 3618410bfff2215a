#ifndef STALEMATE_GRAPH_HASHLANES_H
#define STALEMATE_GRAPH_HASHLANES_H

#include <cstdint>

namespace stalemate {

/// The four parts of LLVM's block hash. Terminators are in none of them.
struct HashLanes {
  /// Instructions in earlier blocks. It moves with layout, `-g` and CFI.
  uint16_t Offset;
  uint16_t Opcodes;
  /// Opcodes with their operands; see Block::HasNoisyHash.
  uint16_t Operands;
  /// Opcodes with those of the predecessors and successors.
  uint16_t Neighbours;

  explicit HashLanes(uint64_t Hash)
      : Offset(Hash), Opcodes(Hash >> 16), Operands(Hash >> 32),
        Neighbours(Hash >> 48) {}

  uint64_t combined() const {
    return Offset | uint64_t{Opcodes} << 16 | uint64_t{Operands} << 32 |
           uint64_t{Neighbours} << 48;
  }
};

} // namespace stalemate

#endif
