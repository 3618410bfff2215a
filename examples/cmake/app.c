// Usage: app [ROUNDS]. Compresses made-up text, and checks that it comes back.

#include "codec.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { Size = 1 << 16 };
static unsigned char Text[Size], Packed[2 * Size], Unpacked[Size];

static void makeText(unsigned Seed) {
  static const char *const Words[] = {"pawn ",  "knight ", "bishop ",
                                      "rook ",  "queen ",  "king ",
                                      "takes ", "check\n"};
  const char *Word = "";
  for (size_t At = 0; At < Size; ++At) {
    if (!*Word) {
      Seed = Seed * 1103515245 + 12345;
      Word = Words[Seed >> 29];
    }
    Text[At] = *Word++;
  }
}

int main(int Argc, char **Argv) {
  const int Rounds = Argc > 1 ? atoi(Argv[1]) : 1000;
  size_t Total = 0;
  for (int Round = 0; Round < Rounds; ++Round) {
    makeText(Round);
    const size_t PackedSize = compress(Text, Size, Packed);
    if (expand(Packed, PackedSize, Unpacked) != Size ||
        memcmp(Text, Unpacked, Size) != 0) {
      fprintf(stderr, "round %d came back changed\n", Round);
      return 1;
    }
    Total += PackedSize;
  }
  printf("%d rounds, packed into %zu bytes\n", Rounds, Total);
  return 0;
}
