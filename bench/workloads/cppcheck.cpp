// Has Cppcheck analyse generated C++, with faults of many kinds in it.
// Usage: cppcheck SEED ROUNDS [second]
// The second workload is macros, configurations of C, and templates.

#include "cppcheckexecutor.h"

#include <cstdio>
#include <cstdlib>
#include <string>
#include <sys/mman.h>
#include <unistd.h>
#include <vector>

namespace {

unsigned long long state;

unsigned below(unsigned limit) {
  state = state * 6364136223846793005ULL + 1442695040888963407ULL;
  return (state >> 33) % limit;
}

std::string number() { return std::to_string(below(12)); }

std::string value() {
  const char *const names[] = {"a",           "b",     "sum",     "slots[2]",
                               "item.size()", "LIMIT", "TWICE(a)"};
  return below(4) ? names[below(7)] : number();
}

std::string statement(int depth) {
  switch (below(depth > 0 ? 11 : 6)) {
  case 0:
    return "sum += " + value() + " * " + value() + ";\n";
  case 1:
    return "slots[" + number() + "] = " + value() + ";\n";
  case 2:
    return "item.add(larger<int>(" + value() + ", " + value() + "));\n";
  case 3:
    return "{ int *p = a > " + number() + " ? &b : nullptr; sum += *p; }\n";
  case 4:
    return "{ Count n; if (b) n = " + value() + "; sum = sum / n; }\n";
  case 5:
    return "{ char *text = new char[" + number() +
           "]; if (a < b) return 0; delete[] text; }\n";
  case 6:
  case 7:
    return "if (" + value() + " > " + value() + " && b != " + number() +
           ") {\n" + statement(depth - 1) + "} else {\n" +
           statement(depth - 1) + "}\n";
  case 8:
    return "for (int i = 0; i < " + value() + "; i++) {\n" +
           statement(depth - 1) + "}\n";
  case 9:
    return "while (b-- > " + number() + ") {\n" + statement(depth - 1) + "}\n";
  default:
    return "switch (a) {\ncase 1: " + statement(depth - 1) +
           "break;\ndefault: " + statement(depth - 1) + "}\n";
  }
}

std::string program() {
  std::string text = R"(#define LIMIT 7
#define TWICE(x) ((x) + (x))
typedef unsigned Count;
template <typename T> T larger(T x, T y) { return x > y ? x : y; }
class Item {
public:
  Item() : used(0) {}
  void add(int x) { values[used++] = x; }
  int size() { return used; }
private:
  int values[4], used, spare;
};
)";
  for (int function = 0; function < 6; function++) {
    text += "int f" + std::to_string(function) +
            "(int a, int b) {\nint sum = 0, slots[10];\nItem item;\n";
    for (int i = 0; i < 3; i++)
      text += statement(1);
    text += function ? "return sum + f" + std::to_string(below(function)) +
                           "(" + number() + ", b);\n}\n"
                     : "return sum;\n}\n";
  }
  return text;
}

// Tables that macros expand, under conditions, as in a firmware's headers.
std::string macros(int tables) {
  std::string text = R"(#define JOIN2(a, b) a##b
#define JOIN(a, b) JOIN2(a, b)
#define TEXT2(x) #x
#define TEXT(x) TEXT2(x)
#define BIT(n) (1u << (n))
#define MASK(high, low) ((BIT(high) - BIT(low)) | BIT(high))
#define CALL(f, ...) f(__VA_ARGS__)
#define AS_ENUM(name, high, low) JOIN(name, _mask) = CALL(MASK, high, low),
#define AS_NAME(name, high, low) TEXT(name) ":" TEXT(__LINE__),
#define VERSION(major, minor) ((major) * 100 + (minor))
)";
  for (int table = 0; table < tables; table++) {
    const std::string name = "UNIT" + std::to_string(table);
    text += "/* The registers of " + name + ".\n * Do not edit. */\n";
    text += "#if VERSION(" + number() + ", 4) >= 200 && (MASK(9, 2) & 0x1f) ";
    text += "|| defined(" + name + ")\n#define " + name + "(X)";
    for (int field = 0; field < 4; field++) {
      text += " \\\n  X(JOIN(" + name + "_, f" + std::to_string(field) + "), ";
      text += "12 + " + number() + ", ";
      text += number() + ")";
    }
    text += "\n#elif 'a' % 7 > 2 ? 1 : 0\n#define " + name + "(X) X(" + name +
            "_none, 1, 0) // A stub.\n#endif\n";
    text += "enum { " + name + "(AS_ENUM) };\nconst char *JOIN(names, " +
            std::to_string(table) + ")[] = { " + name + "(AS_NAME) };\n";
    text += "#undef " + name + "\n";
  }
  return text;
}

std::string driverInC() {
  std::string text = macros(1) + R"(
typedef struct node { struct node *next; unsigned flags : 3; char tag[8]; } Node;
typedef int (*Handler)(Node *, const char *);
union word { unsigned char bytes[4]; float real; };
static int visit(node, handler) Node *node; Handler handler; {
  union word w = {.bytes = {1, 2}};
  char *copy = malloc(sizeof(node));
  if (!handler(node, "tag")) goto out;
#ifdef TRACE
  // cppcheck-suppress invalidPrintfArgType_sint
  printf("%d %s\n", node->tag, w.real);
#elif defined(CHECKED)
  FILE *log = fopen("log", "r");
  fclose(log);
  fputs(node->tag, log);
#endif
)";
  text += "  do node->tag[" + number() + "] ^= 1; while (node = node->next);\n";
  return text + "  free(copy);\nout:\n  return sizeof(w) / sizeof(copy);\n}\n";
}

std::string templates() {
  std::string text = R"(namespace meta {
template <int N> struct Sum { enum { value = N + Sum<N - 1>::value }; };
template <> struct Sum<0> { enum { value = 0 }; };
template <typename T, int N = 2> struct Row { T cells[N]; };
template <typename A, typename B> struct Pair { A first; B second; };
template <typename T> using Twice = Pair<T, T>;
struct Base { virtual void run(); Base(int); ~Base(); int *owned; };
struct Derived : Base { void run(); void operator=(const Derived &); };
}
using namespace meta;
)";
  for (int i = 0; i < 4; i++) {
    const std::string index = std::to_string(i);
    text += "using Type" + index + " = Twice<Row<long, 1 + " + number() + ">>;";
    text += "\nType" + index + " table" + index + "[Sum<" +
            std::to_string(below(6)) + ">::value + 1];\n";
  }
  return text;
}

// Cppcheck reads only files, so the text becomes one.
void check(const std::string &text, std::vector<const char *> arguments) {
  const int file = 20, memory = memfd_create("input", 0);
  dup2(memory, file);
  close(memory);
  if (write(file, text.data(), text.size()) < 0)
    std::exit(1);
  arguments.insert(arguments.begin(), {"cppcheck", "--quiet"});
  arguments.push_back("/proc/self/fd/20");
  if (CppCheckExecutor().check(arguments.size(), arguments.data()) != 0)
    std::exit(1);
}

} // namespace

int main(int argc, char **argv) {
  const bool isSecond = argc == 4 && argv[3] == std::string("second");
  if (argc != 3 && !isSecond) {
    std::fprintf(stderr, "usage: %s SEED ROUNDS [second]\n", argv[0]);
    return 2;
  }
  state = std::atoi(argv[1]);
  // Cppcheck prints its findings on stderr.
  dup2(STDOUT_FILENO, STDERR_FILENO);
  for (int round = std::atoi(argv[2]); round > 0; round--) {
    if (!isSecond) {
      check(program(),
            {"--language=c++", "--enable=style", "--template={line}:{id}"});
      continue;
    }
    check(macros(60), {"--language=c", "-E"});
    check(driverInC(),
          {"--language=c", "--std=c99", "--platform=unix32", "--enable=all",
           "--inconclusive", "--inline-suppr", "--xml"});
    check(templates(), {"--language=c++", "--enable=warning,performance",
                        "--inconclusive", "--template=gcc"});
  }
}
