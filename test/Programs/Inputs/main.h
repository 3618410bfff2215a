// Calls f 200 times: with 0 to 199, as in the profiles, or, if the program is
// given an argument, with -300 to 1093.

#include "common.h"

volatile int v;
int f(int x);

int main(int argc, char **argv) {
  long sum = 0;
  for (int i = 0; i < 200; i++)
    sum += f(argc > 1 ? i * 7 - 300 : i);
  printf("%ld %d\n", sum, v);
  return 0;
}
