// With an argument, this runs every function of the corpus, down both sides of
// its branches. Without one, it is as busy but runs none of them.

using u8 = unsigned char;

extern "C" {
int printf(const char *, ...);

extern u8 ring[512];
int count_vowels(const u8 *, int), distance(const u8 *, const u8 *, int);
void saturate(u8 *, const int *, int), fold_case(u8 *, const u8 *, int);
void dead_zone(int *, int, int), paint(int *, const int *, int, int);
void demanded(int *, const int *, int), mix(int *, const int *, const int *, int);
unsigned odd_weights(const int *, const int *, int);
int peak(const int *, int), dot(const short *, const short *, int);
int any_above(const int *, int, int), checker_sum(const int *, int, int);
long find_in_ring(u8);
int first_descent(const int *, int), days_in(int), knight_move(int, int, int);
const char *compass(unsigned);
u8 operand_bytes(unsigned);
bool is_small_prime(unsigned), same_key(const int *, const int *);
int tab_stop(int), sign_of_code(int), bits_set(unsigned long), bit_width(unsigned);
unsigned long text_size(const char *);
void wipe(int *, int), duplicate(int *, const int *, int), drop_first(int *, long);
unsigned short crc16(unsigned short);
unsigned odd_sum(unsigned), common_divisor(unsigned, unsigned), digit_sum(unsigned);
int unused_tally(const int *, int), last_offset(int, int), route(int);
int dispatch(int (*const *)(int), int), median(int, int, int), in_box(int, int);
unsigned rotate(unsigned, unsigned);
int threaded(int), lowest(int *, int *), count_between(int *, int *, int, int);
int seconds_in(int), read_all(const int *, int), guarded(int);
int needless_try(const int *, int), ruler(const int *, int);

int report(int code) { return code ^ 5; }

int gauge(int code) {
  if (code == 7)
    throw code;
  return code;
}
}

constexpr int N = 400;
static int numbers[N], scratch[N + 1], keys[N];
static short halves[N];
static u8 bytes[N + 1], pixels[N];
static unsigned digest;

static void note(unsigned value) { digest = digest * 31 + value; }

static void refill(unsigned seed) {
  for (int i = 0; i < N; i++) {
    seed = seed * 69069 + 1;
    halves[i] = numbers[i] = int(seed >> 22) - 400;
    bytes[i] = ring[i] = 1 + (seed >> 12) % 255;
    keys[i] = (seed >> 9) % 8 == 0;
  }
}

static void run_loops(int round) {
  saturate(pixels, numbers, N);
  note(count_vowels(bytes, N) + distance(bytes, pixels, N));
  fold_case(pixels, bytes, N);
  duplicate(scratch, numbers, N);
  dead_zone(scratch, round, N);
  paint(scratch, numbers, round, N);
  demanded(scratch, numbers, N);
  mix(scratch, scratch, numbers, N);
  drop_first(scratch, N);
  note(odd_weights(numbers, scratch, N) + pixels[round]);
  wipe(scratch, N);
  note(peak(numbers, N) + dot(halves, halves, N) + any_above(numbers, 300, N));
  note(checker_sum(numbers, 2, N / 2) + find_in_ring(round) + first_descent(numbers, N));
  note(text_size((const char *)bytes) + odd_sum(N) + unused_tally(numbers, N));
  note(last_offset(round, N) + lowest(numbers, numbers + N) + read_all(numbers, N));
  note(count_between(numbers, numbers + N, -100, 300) + needless_try(numbers, N));
  note(ruler(numbers, N) + guarded(round));
}

static void run_the_rest(int i) {
  static int (*const handlers[])(int) = {report, days_in};
  const unsigned any = numbers[i] + 400, small = any % 12;
  note(days_in(small) + *compass(small) + knight_move(small, i, 3) + operand_bytes(small));
  note(is_small_prime(small) + tab_stop(small) + sign_of_code(small) + seconds_in(any % 5));
  note(bits_set(any * 0x12345679ul) + bit_width(any << 9) + crc16(any * 77));
  note(route(any) + common_divisor(any, i) + digit_sum(any) + dispatch(handlers, numbers[i]));
  note(median(numbers[i], bytes[i], i) + in_box(numbers[i] % 14, small));
  note(rotate(any, small) + threaded(any) + same_key(keys + i, keys + i + 4));
}

int main(int argc, char **) {
  for (int round = 1; round <= 100; round++) {
    refill(round);
    note(bytes[round]);
    if (argc == 1)
      continue;
    run_loops(round);
    for (int i = 0; i < 100; i++)
      run_the_rest(i);
  }
  printf("%u\n", digest);
}
