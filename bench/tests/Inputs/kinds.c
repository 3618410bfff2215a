/* One function for each kind of transformation that the harness counts. */

#include <stddef.h>

#define KEEP __attribute__((noinline, used))

KEEP void vectorLoop(int *restrict to, const int *from, size_t count) {
  for (size_t i = 0; i < count; ++i)
    to[i] += from[i];
}

KEEP void slp(double *restrict to, const double *from) {
  to[0] += from[0];
  to[1] += from[1];
}

KEEP int table(int key) {
  switch (key) {
  case 0: return 1701;
  case 1: return 3;
  case 2: return 99;
  case 3: return -5;
  case 4: return 42;
  }
  return 0;
}

KEEP const char *tableOfNames(int key) {
  switch (key) {
  case 0: return "north";
  case 1: return "east";
  case 2: return "south";
  case 3: return "west";
  }
  return "nowhere";
}

KEEP void idiom(int *to, size_t count) {
  for (size_t i = 0; i < count; ++i)
    to[i] = 0;
}

KEEP size_t length(const char *text) {
  size_t count = 0;
  while (text[count])
    ++count;
  return count;
}

KEEP unsigned short crc(unsigned short sum, unsigned char byte) {
  for (int i = 0; i < 8; ++i, byte >>= 1)
    sum = (sum ^ byte) & 1 ? (sum >> 1) ^ 0xA001 : sum >> 1;
  return sum;
}

KEEP int bitCount(unsigned word) {
  int count = 0;
  for (; word; word >>= 1)
    ++count;
  return count;
}

KEEP unsigned deletedLoop(unsigned count) {
  unsigned sum = 0;
  for (unsigned i = 0; i < count; ++i)
    sum += i;
  return sum;
}

struct Point {
  int x, y, z, w;
};

KEEP _Bool mergedCompare(const struct Point a[static 1], const struct Point b[static 1]) {
  return a->x == b->x && a->y == b->y && a->z == b->z && a->w == b->w;
}

KEEP unsigned recursion(unsigned a, unsigned b) { return b ? recursion(b, a % b) : a; }

KEEP int tailCall(int key) { return table(key + 1); }
