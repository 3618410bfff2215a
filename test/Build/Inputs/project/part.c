#include <stdio.h>

// Which arm is cold depends on the run that was profiled.
__attribute__((noinline)) void PART(int Left) {
  if (Left)
    puts("left");
  else
    printf("right %d\n", Left);
  fflush(stdout);
}
