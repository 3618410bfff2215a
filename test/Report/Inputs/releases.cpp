// Two releases of a program; NEW selects the later one.

#include <stdio.h>

#define KEPT __attribute__((noinline))
static volatile int Sink, Other;

KEPT int same(int X) {
  if (X % 16 != 0)
    Sink = X * 3;
  else
    Other = Sink + 11;
  if (X < 0)
    puts("negative");
  return Sink;
}

namespace ns {
KEPT int edited(int X) {
  for (int I = 0; I < X % 7; ++I)
    Sink = Sink ^ same(I);
#ifdef NEW
  if (Other == 12345) {
    printf("%d\n", X);
    Other = Sink / 5;
  }
#endif
  if (X % 3 == 0)
    Other = Other + 17;
  return Sink;
}
KEPT int edited(const char *Text) { return puts(Text); }
} // namespace ns

#ifdef NEW
#define oldName newName
#endif
KEPT int oldName(int X) {
  if (X % 5 == 1)
    Sink = Sink * 1001 + 7;
  else if (X % 11 == 2)
    Other = Other * 2003 - 9;
  if (X % 13 == 3)
    Sink = Other >> 3 | 4005;
  return Sink + 6007;
}

#ifndef NEW
template <typename T> KEPT T removed(T X) {
  while (X > 1.5)
    X = X / 3.25 + Sink % 2 * 0.125;
  return X;
}
#endif

KEPT int viaPointer(int X) { return Sink = X / 9; }
KEPT int idle(int X) { return printf("idle %d\n", X); }
int (*volatile Pointer)(int) = viaPointer;

int main(int Argc, char **) {
  for (int I = 0; I < 1000; ++I) {
    ns::edited(I);
    oldName(I);
    Pointer(I);
#ifndef NEW
    Other = removed<double>(I);
    while (Other > 0)
      Other = Other - 4099;
#endif
  }
  return Argc > 5 ? idle(Argc) : 0;
}
