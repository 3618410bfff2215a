// A byte stands for itself, except Escape: with a zero after it, that is a
// plain Escape, and otherwise a length and a two-byte distance follow.

#include "codec.h"
#include <string.h>

enum { Escape = 0xFF, MinLength = 5, MaxLength = 255, MaxDistance = 0xFFFF };
enum { Slots = 1 << 12 };

static size_t commonLength(const unsigned char *A, const unsigned char *B,
                           size_t Limit) {
  size_t Length = 0;
  while (Length < Limit && Length < MaxLength && A[Length] == B[Length])
    ++Length;
  return Length;
}

size_t compress(const unsigned char *In, size_t Size, unsigned char *Out) {
  size_t LastSeen[Slots] = {0};
  size_t Written = 0;
  for (size_t At = 0; At < Size;) {
    size_t Length = 0, Distance = 0;
    if (At + MinLength <= Size) {
      unsigned Word;
      memcpy(&Word, In + At, sizeof Word);
      size_t *Slot = &LastSeen[(Word * 2654435761U >> 20) % Slots];
      Distance = At - *Slot;
      *Slot = At;
      if (Distance > 0 && Distance <= MaxDistance)
        Length = commonLength(In + At - Distance, In + At, Size - At);
    }
    if (Length >= MinLength) {
      Out[Written++] = Escape;
      Out[Written++] = Length;
      Out[Written++] = Distance >> 8;
      Out[Written++] = Distance;
      At += Length;
    } else if ((Out[Written++] = In[At++]) == Escape) {
      Out[Written++] = 0;
    }
  }
  return Written;
}

size_t expand(const unsigned char *In, size_t Size, unsigned char *Out) {
  size_t Written = 0;
  for (size_t At = 0; At < Size;) {
    if (In[At] != Escape) {
      Out[Written++] = In[At++];
    } else if (In[At + 1] == 0) {
      Out[Written++] = Escape;
      At += 2;
    } else {
      const size_t Distance = In[At + 2] << 8 | In[At + 3];
      for (size_t Left = In[At + 1]; Left > 0; --Left, ++Written)
        Out[Written] = Out[Written - Distance];
      At += 4;
    }
  }
  return Written;
}
