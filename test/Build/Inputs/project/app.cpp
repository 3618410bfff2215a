#include <stdio.h>

extern "C" void inArchive(int Left), inShared(int Left);

int main(int Argc, char **Argv) {
  const int Left = Argc > 1 && Argv[1][0] == 'l';
  inArchive(Left);
  inShared(Left);
  if (Left)
    puts("left");
  else
    printf("right %d\n", Argc);
  return fflush(stdout);
}
