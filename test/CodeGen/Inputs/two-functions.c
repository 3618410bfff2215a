volatile int v;

int f(int x) {
  if (x < 0) {
    v = v * 3;
    v = v - 9;
    return 1;
  }
  if (x & 1) {
    v = v + x;
  } else {
    v = v ^ x;
    v = v | 5;
  }
  return 2;
}

int k(int x) {
  if (x < 0) {
    v = v * 7;
    v = v - 1;
    v = v ^ 9;
    return 1;
  }
  v = v + x;
  return 2;
}
