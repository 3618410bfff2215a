// As loops.c, for what only C++ has.

struct Key {
  int host, port, zone, shard;
  bool operator==(const Key &) const = default;
};

template <class T> struct Span {
  T *first, *last;
  T *begin() const { return first; }
  T *end() const { return last; }
};

template <class T> static const T &smaller(const T &a, const T &b) {
  if (b < a)
    return b;
  return a;
}

struct Meter {
  virtual int read(int at) const { return at; }
};

struct Doubler final : Meter {
  int read(int at) const override { return 2 * at; }
};

enum class Unit { Second, Minute, Hour, Day, Week };

extern "C" {
int report(int);
int gauge(int);
int tab_stop(int);

struct Guard {
  int code;
  ~Guard() { report(code); }
};

// Four compares become one of 16 bytes.
// ASM-LABEL: {{^}}same_key:
// ASM: {{xmm|ldp[[:space:]]+x}}
// IR-LABEL: define {{.*}} @same_key(
bool same_key(const Key &a, const Key &b) { return a == b; }

// IR-LABEL: define {{.*}} @lowest(
// IR: @llvm.vector.reduce.smin
int lowest(int *first, int *last) {
  int least = 1 << 30;
  for (int each : Span<int>{first, last})
    least = smaller(least, each);
  return least;
}

// IR-LABEL: define {{.*}} @count_between(
// IR: @llvm.vector.reduce.add
int count_between(int *first, int *last, int low, int high) {
  auto is_inside = [&](int each) { return each > low && each < high; };
  int n = 0;
  for (int each : Span<int>{first, last})
    if (is_inside(each))
      ++n;
  return n;
}

// IR-LABEL: define {{.*}} @seconds_in(
// IR: @switch.table
int seconds_in(Unit unit) {
  switch (unit) {
  case Unit::Second: return 1;
  case Unit::Minute: return 60;
  case Unit::Hour: return 3600;
  case Unit::Day: return 86400;
  case Unit::Week: return 604800;
  }
  __builtin_unreachable();
}

// The virtual call is resolved, and then the loop vectorises.
// IR-LABEL: define {{.*}} @read_all(
// IR: @llvm.vector.reduce.add
int read_all(const int *at, int n) {
  int total = 0;
  for (int i = 0; i < n; i++) {
    const Meter &meter = Doubler();
    total += meter.read(at[i]);
  }
  return total;
}

// IR-LABEL: define {{.*}} @guarded(
// IR: landingpad
int guarded(int code) {
  try {
    Guard guard{code};
    return gauge(code) + 1;
  } catch (int thrown) {
    return -thrown;
  }
}

// Nothing in the loop throws, so the handler goes.
// IR-LABEL: define {{.*}} @needless_try(
// IR-NOT: landingpad
// IR: @llvm.vector.reduce.add
// IR-NOT: landingpad
int needless_try(const int *sample, int n) {
  int total = 0;
  for (int i = 0; i < n; i++)
    try {
      total += smaller(sample[i], 99);
    } catch (...) {
      report(i);
    }
  return total;
}

// ThinLTO inlines this call from loops.c.
// IR-LABEL: define {{.*}} @ruler(
int ruler(const int *column, int n) {
  int total = 0;
  for (int i = 0; i < n; i++)
    total += tab_stop(column[i] & 7);
  return total;
}
}
