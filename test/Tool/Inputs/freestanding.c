// Loops, a jump table, recursion, an indirect call, a tail call and a path that
// never runs. Without a C library, a trace of every instruction stays short.

#define OUTLINED __attribute__((noinline))

static volatile unsigned sink;

OUTLINED static unsigned fibonacci(unsigned n) {
  if (n < 2)
    return n;
  const unsigned sum = fibonacci(n - 1) + fibonacci(n - 2);
  sink = sum;
  return sum;
}

OUTLINED unsigned dispatch(unsigned x) {
  switch (x % 7) {
  case 0: sink = x; return 3;
  case 1: return x * x;
  case 2: return fibonacci(x % 5);
  case 3: sink += 2; break;
  case 5: sink ^= x; break;
  case 6: return x >> 2;
  }
  if (x == 123456789)
    sink = fibonacci(x);
  return sink & 15;
}

OUTLINED void spin(void) {
  while (++sink % 4 != 0) {
  }
}

OUTLINED void clear(char *bytes, unsigned long count) {
#ifdef __x86_64__
  __asm__ volatile("1: rep stosb" : "+D"(bytes), "+c"(count) : "a"(0) : "memory");
#else
  while (count-- > 0)
    ((volatile char *)bytes)[count] = 0;
#endif
}

OUTLINED void never_called(void) { sink = 99; }

OUTLINED unsigned run(void) {
  unsigned (*volatile indirect)(unsigned) = dispatch;
  unsigned state = 1, total = 0;
  char bytes[8];
  for (unsigned i = 0; i < 600; ++i) {
    state = state * 1103515245 + 12345;
    if (state >> 16 & 1)
      spin();
    if ((state >> 20) % 5 == 0)
      clear(bytes, sizeof bytes);
    total += state >> 24 & 3 ? dispatch(state >> 12) : indirect(i);
  }
  return total;
}

void _start(void) {
  sink = run();
#ifdef __x86_64__
  __asm__ volatile("syscall" : : "a"(60), "D"(0));
#else
  __asm__ volatile("mov x8, 93; mov x0, 0; svc 0");
#endif
  __builtin_unreachable();
}
