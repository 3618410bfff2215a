// Small functions that LLVM transforms as a whole, and what each has to become.
// IR is checked at every level, WIDE with AVX2, and ASM in the assembly.
// No header is included, so that any target compiles this.

typedef unsigned char u8;
typedef __SIZE_TYPE__ size_t;
int report(int);

// Loops with branches, which vectorise.

// IR-LABEL: define {{.*}} @count_vowels(
// IR: x i8>
int count_vowels(const u8 *word, int n) {
  int vowels = 0;
  for (int i = 0; i < n; i++)
    if (word[i] == 'a' || word[i] == 'o' || word[i] == 200)
      vowels++;
  return vowels;
}

// IR-LABEL: define {{.*}} @saturate(
// IR: store <{{.*}} x i8>
void saturate(u8 *restrict out, const int *restrict in, int n) {
  for (int i = 0; i < n; i++) {
    if (in[i] < 0)
      out[i] = 0;
    else if (in[i] > 255)
      out[i] = 255;
    else
      out[i] = in[i];
  }
}

// IR-LABEL: define {{.*}} @fold_case(
// IR: store <{{.*}} x i8>
void fold_case(u8 *restrict out, const u8 *restrict in, int n) {
  for (int i = 0; i < n; i++) {
    u8 c = in[i];
    if (c >= 'A' && c <= 'Z')
      c += 32;
    out[i] = c;
  }
}

// IR-LABEL: define {{.*}} @dead_zone(
// IR: store <{{.*}} x i32>
void dead_zone(int *level, int step, int n) {
  for (int i = 0; i < n; i++) {
    if (level[i] > 0)
      level[i] = (level[i] + step) * 3 >> 4;
    else
      level[i] = -((step - level[i]) * 5 >> 3);
  }
}

// IR-LABEL: define {{.*}} @paint(
// WIDE: @llvm.masked.store
void paint(int *restrict canvas, const int *restrict stencil, int ink, int n) {
  for (int i = 0; i < n; i++)
    if (stencil[i] & 1)
      canvas[i] = ink;
}

// IR-LABEL: define {{.*}} @odd_weights(
// WIDE: @llvm.masked.load
unsigned odd_weights(const int *tag, const int *weight, int n) {
  unsigned total = 0;
  for (int i = 0; i < n; i++)
    if (tag[i] & 1)
      total ^= weight[i];
  return total;
}

// The build has -Werror, and clang warns if it cannot honour this.
// IR-LABEL: define {{.*}} @demanded(
// IR: x i32>
void demanded(int *restrict out, const int *restrict in, int n) {
#pragma clang loop vectorize(enable) vectorize_width(4)
  for (int i = 0; i < n; i++)
    if (in[i] % 4 != 0)
      out[i] += in[i];
}

// Reductions.

static int gap(int a, int b) {
  if (a > b)
    return a - b;
  return b - a;
}

// IR-LABEL: define {{.*}} @distance(
// IR: @llvm.vector.reduce.add
int distance(const u8 *a, const u8 *b, int n) {
  int total = 0;
  for (int i = 0; i < n; i++)
    total += gap(a[i], b[i]);
  return total;
}

// IR-LABEL: define {{.*}} @peak(
// IR: @llvm.vector.reduce.smax
int peak(const int *sample, int n) {
  int best = -1000;
  for (int i = 0; i < n; i++)
    if (sample[i] > best)
      best = sample[i];
  return best;
}

// IR-LABEL: define {{.*}} @dot(
// IR: @llvm.vector.reduce.add
int dot(const short *a, const short *b, int n) {
  int total = 0;
  for (int i = 0; i < n; i++)
    total += a[i] * b[i];
  return total;
}

// IR-LABEL: define {{.*}} @any_above(
// IR: x i32>
int any_above(const int *sample, int limit, int n) {
  int seen = 3;
  for (int i = 0; i < n; i++)
    if (sample[i] > limit)
      seen = 7;
  return seen;
}

// These may overlap, so the vector loop stands behind a check.
// IR-LABEL: define {{.*}} @mix(
// IR: store <{{.*}} x i32>
void mix(int *out, const int *a, const int *b, int n) {
  for (int i = 0; i < n; i++)
    out[i] = (a[i] + b[i]) >> 1;
}

// IR-LABEL: define {{.*}} @checker_sum(
// IR: @llvm.vector.reduce.add
int checker_sum(const int *cell, int rows, int columns) {
  int total = 0;
  for (int r = 0; r < rows; r++)
    for (int c = 0; c < columns; c++) {
      int here = cell[r * columns + c];
      if ((r ^ c) & 1)
        total += here;
      else
        total -= here >> 2;
    }
  return total;
}

// Early exits.

u8 ring[512];

// IR-LABEL: define {{.*}} @find_in_ring(
// WIDE: x i8>
long find_in_ring(u8 wanted) {
  for (long i = 0; i < 512; i++)
    if (ring[i] == wanted)
      return i;
  return -1;
}

// IR-LABEL: define {{.*}} @first_descent(
int first_descent(const int *sample, int n) {
  for (int i = 1; i < n; i++) {
    if (sample[i] == 0)
      continue;
    if (sample[i] < sample[i - 1] - 900)
      return i;
  }
  return n;
}

// Switches.

// IR-LABEL: define {{.*}} @days_in(
// IR: @switch.table
int days_in(int month) {
  switch (month) {
  case 1: return 31;
  case 2: return 28;
  case 3: return 31;
  case 4: return 30;
  case 5: return 31;
  case 6: return 30;
  case 7: case 8: return 31;
  case 9: return 30;
  default: return -1;
  }
}

// IR-LABEL: define {{.*}} @compass(
// IR: @switch.table
const char *compass(unsigned heading) {
  switch (heading) {
  case 0: return "north";
  case 1: return "east";
  case 2: return "south";
  case 3: return "west";
  case 4: return "up";
  }
  return "lost";
}

// IR-LABEL: define {{.*}} @knight_move(
// IR: @switch.table
int knight_move(int move, int x, int y) {
  int dx = 0, dy = 0;
  switch (move) {
  case 0: dx = 1, dy = 2; break;
  case 1: dx = 2, dy = 1; break;
  case 2: dx = 2, dy = -1; break;
  case 3: dx = 1, dy = -2; break;
  case 4: dx = -1, dy = -2; break;
  }
  return (x + dx) * (y + dy);
}

// The table fits in a register.
// IR-LABEL: define {{.*}} @operand_bytes(
// IR-NOT: switch i
// IR: lshr
u8 operand_bytes(unsigned opcode) {
  switch (opcode) {
  case 0: return 4;
  case 1: return 1;
  case 2: return 8;
  case 3: return 2;
  default: return 0;
  }
}

// IR-LABEL: define {{.*}} @is_small_prime(
// IR-NOT: switch i
// IR: lshr
_Bool is_small_prime(unsigned n) {
  switch (n) {
  case 2: case 3: case 5: case 7: case 11: case 13: return 1;
  default: return 0;
  }
}

// IR-LABEL: define {{.*}} @tab_stop(
// IR-NOT: switch i
// IR: mul
int tab_stop(int column) {
  switch (column) {
  case 0: return 3;
  case 1: return 10;
  case 2: return 17;
  case 3: return 24;
  case 4: return 31;
  default: return 80;
  }
}

// IR-LABEL: define {{.*}} @sign_of_code(
// IR-NOT: switch i
// IR: select
int sign_of_code(int code) {
  switch (code) {
  case 2: return -5;
  case 9: return 5;
  default: return 0;
  }
}

// Loops that become a call or an instruction.

// IR-LABEL: define {{.*}} @text_size(
// IR: @strlen(
size_t text_size(const char *text) {
  size_t n = 0;
  while (text[n] != 0)
    ++n;
  return n;
}

// IR-LABEL: define {{.*}} @wipe(
// IR: @llvm.memset
void wipe(int *cell, int n) {
  for (int i = 0; i < n; i++)
    cell[i] = 0;
}

// IR-LABEL: define {{.*}} @duplicate(
// IR: @llvm.memcpy
void duplicate(int *restrict out, const int *restrict in, int n) {
  for (int i = 0; i < n; i++)
    out[i] = in[i];
}

// IR-LABEL: define {{.*}} @drop_first(
// IR: @llvm.memmove
void drop_first(int *queue, long n) {
  for (long i = 0; i < n; i++)
    queue[i] = queue[i + 1];
}

// IR-LABEL: define {{.*}} @bits_set(
// WIDE: @llvm.ctpop
int bits_set(unsigned long word) {
  int n = 0;
  for (; word; word &= word - 1)
    n++;
  return n;
}

// IR-LABEL: define {{.*}} @bit_width(
// IR: @llvm.ctlz
int bit_width(unsigned word) {
  int n = 0;
  for (; word; word >>= 1)
    n++;
  return n;
}

// IR-LABEL: define {{.*}} @crc16(
// IR: @.crctable
unsigned short crc16(unsigned short state) {
  for (int i = 0; i < 8; i++) {
    if (state & 0x8000)
      state = state << 1 ^ 0x1021;
    else
      state = state << 1;
  }
  return state;
}

// Loops that go away.

// IR-LABEL: define {{.*}} @odd_sum(
// IR-NOT: !llvm.loop
unsigned odd_sum(unsigned n) {
  unsigned total = 0;
  for (unsigned i = 0; i < n; i++)
    total += 2 * i + 1;
  return total;
}

// IR-LABEL: define {{.*}} @unused_tally(
// IR-NOT: !llvm.loop
int unused_tally(const int *sample, int n) {
  int negative = 0;
  for (int i = 0; i < n; i++)
    if (sample[i] < 0)
      negative++;
  return n + negative * 0;
}

// IR-LABEL: define {{.*}} @last_offset(
// IR-NOT: !llvm.loop
int last_offset(int stride, int n) {
  int offset = 0;
  for (int i = 0; i < n; i++)
    offset += stride;
  return offset;
}

// Calls in last place.

// ASM-LABEL: {{^}}route:
// ASM: {{(jmp|j[a-z]+|b)[[:space:]]+}}report
// IR-LABEL: define {{.*}} @route(
int route(int code) {
  int result;
  if (code & 1)
    result = report(code * 3);
  else if (code & 2)
    result = code >> 1;
  else
    result = code;
  return result;
}

// IR-LABEL: define {{.*}} @common_divisor(
// IR-NOT: call {{.*}} @common_divisor(
unsigned common_divisor(unsigned a, unsigned b) {
  if (b == 0)
    return a;
  return common_divisor(b, a % b);
}

// IR-LABEL: define {{.*}} @digit_sum(
// IR-NOT: call {{.*}} @digit_sum(
unsigned digit_sum(unsigned n) {
  if (n < 10)
    return n;
  return n % 10 + digit_sum(n / 10);
}

// ASM-LABEL: {{^}}dispatch:
// ASM: {{jmpq[[:space:]]+\*|br[[:space:]]+x}}
// IR-LABEL: define {{.*}} @dispatch(
int dispatch(int (*const *handler)(int), int code) {
  if (code < 0)
    return 0;
  return handler[code & 1](code);
}

// Branches that go away.

// IR-LABEL: define {{.*}} @median(
// IR-NOT: br i1
int median(int a, int b, int c) {
  if (a > b) {
    int t = a;
    a = b;
    b = t;
  }
  if (b > c)
    b = c;
  if (a > b)
    b = a;
  return b;
}

// IR-LABEL: define {{.*}} @in_box(
// IR-NOT: br i1
int in_box(int x, int y) {
  if (x < 0)
    return 0;
  if (x > 9)
    return 0;
  if (y < 2)
    return 0;
  return 1;
}

// IR-LABEL: define {{.*}} @rotate(
// IR-NOT: br i1
// IR: @llvm.fshl
unsigned rotate(unsigned word, unsigned by) {
  if (by == 0)
    return word;
  return word << by | word >> (32 - by);
}

// The second test is decided by the first.
// IR-LABEL: define {{.*}} @threaded(
// IR: br i1
// IR-NOT: br i1
int threaded(int code) {
  int state = 0;
  if (code & 4) {
    report(1);
    state = 2;
  }
  if (state == 2)
    return report(code) + 1;
  return code * 5;
}
