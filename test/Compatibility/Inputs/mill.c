// The source of the fixtures mill-*. With an argument, it runs until it is stopped.

volatile int v;
char from[64], to[64];

static int fine(int x) { return v + x; }
static int coarse(int x) { return v * x; }
int (*volatile stones[])(int) = {fine, fine, fine, coarse};

#define COMPLAIN v = v * 3 + x, v = v ^ x, v = v - 9, v = v * x, v = v + 2;

// It is inlined into `grind`, but only after it was marked.
int sift(int x) {
  if (x < 0) {
    COMPLAIN COMPLAIN
  }
  if (x % 10 == 0)
    v = x;
  return v;
}

__attribute__((noinline)) int grind(int x) { return stones[x & 3](x) + sift(x); }

__attribute__((noinline)) int weigh(int x, int light, int heavy) {
  return x < 300 ? light : heavy;
}

__attribute__((noinline)) void pack(unsigned long size) { __builtin_memcpy(to, from, size); }

int repair(int x) { return v / x; }

int main(int argc, char **argv) {
  do
    for (int i = 0; i < 1000; i++) {
      v = weigh(i, grind(i), v);
      pack(i % 5 ? 8 : 24);
    }
  while (argc > 1);
  return 0;
}
