// A program that works in itself, in a library, in a forked child and in a
// program that it starts. Its argument is how much.

#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define WORK(name)                                                             \
  __attribute__((noinline)) void name(long rounds) {                           \
    static volatile long sink;                                                 \
    for (long i = 0; i < rounds; ++i)                                          \
      if (i % 4 == 0)                                                          \
        sink = sink / (i + 1);                                                 \
  }

#if defined(LIBRARY)
WORK(in_library)
#elif defined(HELPER)
WORK(in_helper)
int main(int argc, char **argv) { in_helper(atol(argv[1])); }
#else
void in_library(long rounds);
WORK(in_parent)
WORK(in_child)

int main(int argc, char **argv) {
  const long rounds = atol(argv[1]);
  in_parent(rounds);
  in_library(rounds);
  if (fork() == 0) {
    in_child(rounds);
    exit(0);
  }
  if (fork() == 0)
    execl("./helper", "helper", argv[1], NULL);
  while (wait(NULL) > 0) {
  }
  return 3;
}
#endif
