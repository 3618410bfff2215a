// A mixed Jsonnet workload: it evaluates and formats generated programs, some
// of which fail and so throw. Prints a checksum of every result.
// Usage: jsonnet SEED ROUNDS

extern "C" {
#include "libjsonnet.h"
#include "libjsonnet_fmt.h"
}

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string>

namespace {

uint64_t state, checksum;

unsigned below(unsigned limit) {
  state = state * 6364136223846793005ULL + 1442695040888963407ULL;
  return (state >> 33) % limit;
}

template <size_t N> std::string pick(const char *const (&choices)[N]) {
  return choices[below(N)];
}

const char *const words[] = {"amber", "birch", "cedar", "delta",
                             "ember", "fjord", "grove", "heath"};

// Each is the body of a function of `services`, a list of generated objects.
const char *const queries[] = {
    R"({ [s.name]: Service + s { replicas+: 1, labels+: { tier: s.zone } }
         for s in services if s.port % 5 != 0 })",
    R"(std.map(function(s) '%s:%05d' % [s.name, s.port], services[0:2]))",
    R"([s.name for s in std.sort(services, function(s) s.port)])",
    R"(std.foldl(function(a, s) (a * 31 + s.port) & 65535 ^ (s.port >> 2),
                 services, 7))",
    R"(local fib(n) = if n < 2 then n else fib(n - 1) + fib(n - 2);
       [fib(4 + std.length(s.tags)) for s in services[::3]])",
    R"(std.parseJson(std.toString(services)) == services)",
    R"(std.manifestJsonEx({ tags: services[1].tags, port: 80 }, ' '))",
    R"([std.md5(std.join('/', std.split(s.name, '-'))) for s in services])",
    R"(std.set(std.flattenArrays([s.tags for s in services])))",
    R"(std.mergePatch(services[0], { zone: null, limits: { cpu: 2 } }))",
    R"([std.asciiUpper(std.strReplace(std.substr(s.name, 1, 6), 'e', '_'))
        for s in std.filter(function(s) s.weight > 2 || !s.public, services)])",
    R"({ local total = std.length(services), assert total > 0 : 'empty',
         mean: std.floor(std.sqrt(services[0].port) / total * std.pow(2, 5)),
         fields: std.objectFields(Service + services[2]), twice: $.mean * 2 })",
    R"(std.base64(services[1].zone) + std.escapeStringJson(services[2].note))",
};

const char *const runtimeErrors[] = {
    "services[99]", "services[0].missing", "error 'no ' + services[1].name",
    "(Service + services[0] { replicas: -1 }).url", "services[0] - 1"};

const char *const syntaxErrors[] = {"{ a: 1, a: 2 }", "[1, 2",   "'open",
                                    "local x 1; x",   "1.e + 2", "f(a=1, ]"};

std::string service(unsigned index) {
  std::string text = "  { name: \"" + pick(words) + "-" + std::to_string(index);
  text += "\", 'zone': '" + pick(words) + "', // where it runs\n";
  text += "port: " + std::to_string(1024 + below(9000));
  text += ", weight: " + std::to_string(below(5)) + ".25, tags: [";
  for (unsigned i = below(4); i > 0; i--)
    text += "'" + pick(words) + "',";
  text += below(2) ? "], public: true, note: 'caf\\u00e9\\t\"'"
                   : "], public: false, note: |||\n  two\n  lines\n|||";
  return text + " },\n";
}

std::string program(const std::string &result) {
  std::string text = R"(/* Generated. */
local Service = {
  replicas: 2, labels: { app: $.name },
  host:: self.name + '.' + self.zone,
  url: 'svc://' + self.host + ':' + self.port,
  assert self.replicas > 0 : 'no replicas',
};
local services = [
)";
  for (unsigned i = 0, count = 6 + below(3); i < count; i++)
    text += service(i);
  return text + "];\n" + result + "\n";
}

std::string allQueries() {
  std::string text = "[\n";
  for (const char *query : queries)
    text += std::string(query) + ",\n";
  return text + "]";
}

using Action = char *(JsonnetVm *, const char *, const char *, int *);

void run(JsonnetVm *vm, Action *action, const std::string &text, bool fails) {
  int failed = 0;
  char *output = action(vm, "input.jsonnet", text.c_str(), &failed);
  if (bool(failed) != fails) {
    std::fprintf(stderr, "unexpected result of\n%s\n%s", text.c_str(), output);
    std::exit(1);
  }
  for (const char *p = output; *p; p++)
    checksum = checksum * 31 + static_cast<unsigned char>(*p);
  jsonnet_realloc(vm, output, 0);
}

} // namespace

int main(int argc, char **argv) {
  if (argc != 3) {
    std::fprintf(stderr, "usage: %s SEED ROUNDS\n", argv[0]);
    return 2;
  }
  state = std::atoi(argv[1]);
  for (int round = std::atoi(argv[2]); round > 0; round--) {
    JsonnetVm *vm = jsonnet_make();
    run(vm, jsonnet_evaluate_snippet, program(allQueries()), false);
    run(vm, jsonnet_evaluate_snippet, program(pick(runtimeErrors)), true);
    for (int i = 0; i < 6; i++) {
      jsonnet_fmt_indent(vm, 2 + below(3));
      jsonnet_fmt_string(vm, "dsl"[below(3)]);
      run(vm, jsonnet_fmt_snippet, program(allQueries()), false);
      run(vm, jsonnet_evaluate_snippet, program(pick(syntaxErrors)), true);
    }
    jsonnet_destroy(vm);
  }
  std::printf("%llx\n", static_cast<unsigned long long>(checksum));
}
