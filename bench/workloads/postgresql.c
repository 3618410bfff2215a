/* Runs PostgreSQL's back end in single-user mode, on a copy of HOME/data, and
 * prints a hash of its answers. The arguments are SCRIPT, SEED and ROUNDS. With
 * options in their place, this is the ordinary server.
 *
 * In SCRIPT, "-- weight N" starts a transaction, and each line that is not a
 * comment is a query. {N} is a number below N, {=} is that number again, and
 * {w} is a word. A round picks 100 transactions by their weights. */

#define _GNU_SOURCE
#include "dice.h"

#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

int postgresMain(int argc, char **argv);

enum { MaxLines = 1000, MaxWeight = 10000, PerRound = 100, Nobody = 65534 };

static char *lines[MaxLines]; /* NULL ends a transaction. */
static int starts[MaxWeight], totalWeight;
static int nextLine, transactionsLeft;
static unsigned long long answers;
static char copy[] = "/tmp/stalemate-pg-XXXXXX";
static FILE *realOutput;

/* Stands for getuid in the server's check against root. A single-user run has
 * no socket and only our queries, and its profiles go to the caller's files. */
uid_t workloadUser(void) { return realOutput ? Nobody : geteuid(); }

static void fail(const char *what) {
  perror(what);
  exit(1);
}

static void readScript(const char *path) {
  FILE *script = fopen(path, "r");
  if (!script)
    fail(path);
  char line[2000];
  for (int count = 0, weight; fgets(line, sizeof line, script);) {
    if (count + 1 == MaxLines)
      exit(2);
    if (sscanf(line, "-- weight %d", &weight) == 1) {
      ++count;
      while (weight-- > 0 && totalWeight < MaxWeight)
        starts[totalWeight++] = count;
    } else if (line[0] != '-' && line[0] != '\n') {
      lines[count++] = strdup(line);
    }
  }
  fclose(script);
}

/* Gives one query at a time, which the stream's buffer always has room for. */
static ssize_t readQuery(void *cookie, char *buffer, size_t size) {
  static unsigned number;
  if (!lines[nextLine]) {
    if (transactionsLeft-- <= 0)
      return 0;
    nextLine = starts[below(totalWeight)];
  }
  char *out = buffer;
  for (const char *at = lines[nextLine++]; *at; ++at) {
    if (*at != '{') {
      *out++ = *at;
      continue;
    }
    if (at[1] == 'w') {
      out += spellWord(out);
    } else {
      if (at[1] != '=')
        number = below(atoi(at + 1));
      out += sprintf(out, "%u", number);
    }
    at = strchr(at, '}');
  }
  return out - buffer;
}

static ssize_t hashAnswer(void *cookie, const char *text, size_t size) {
  unsigned long long hash = answers, word;
  size_t at = 0;
  for (; at + sizeof word <= size; at += sizeof word) {
    memcpy(&word, text + at, sizeof word);
    hash = (hash ^ hash >> 29 ^ word) * 1099511628211ULL;
  }
  for (; at < size; ++at)
    hash = hash * 31 + text[at];
  answers = hash;
  return size;
}

static int copyEntry(const char *path, const struct stat *status, int kind,
                     struct FTW *place) {
  char target[PATH_MAX];
  snprintf(target, sizeof target, "%s%s", copy, path + strlen(HOME "/data"));
  if (kind == FTW_D)
    return place->level ? mkdir(target, 0700) : 0;
  static char buffer[1 << 16];
  int from = open(path, O_RDONLY), to = creat(target, 0600);
  ssize_t size;
  while ((size = read(from, buffer, sizeof buffer)) > 0)
    if (write(to, buffer, size) != size)
      return -1;
  return size | close(from) | close(to);
}

static int removeEntry(const char *path, const struct stat *status, int kind,
                       struct FTW *place) {
  return remove(path);
}

static void finish(void) {
  nftw(copy, removeEntry, 16, FTW_DEPTH | FTW_PHYS);
  fflush(stdout);
  fprintf(realOutput, "%llu\n", answers);
}

int main(int argc, char **argv) {
  if (argc < 2 || argv[1][0] == '-')
    return postgresMain(argc, argv);
  transactionsLeft = PerRound * startDice(argc - 1, argv + 1);
  readScript(argv[1]);
  if (!mkdtemp(copy))
    fail(copy);
  realOutput = stdout;
  atexit(finish);
  if (nftw(HOME "/data", copyEntry, 16, FTW_PHYS))
    fail(HOME "/data");
  stdin = fopencookie(NULL, "r", (cookie_io_functions_t){.read = readQuery});
  stdout = fopencookie(NULL, "w", (cookie_io_functions_t){.write = hashAnswer});
  /* The server finds its installation from its name. Commits do not wait for
   * the log, so that little of the time is the kernel's. */
  static char name[] = HOME "/pgsql/bin/postgres";
  char *arguments[] = {name,
                       "--single",
                       "-F",
                       "-D",
                       copy,
                       "--exit_on_error=on",
                       "--synchronous_commit=off",
                       "--shared_buffers=32MB",
                       "--max_wal_size=1GB",
                       "--wal_init_zero=off",
                       "--dynamic_shared_memory_type=mmap",
                       "--log_checkpoints=off",
                       "postgres",
                       NULL};
  return postgresMain(sizeof arguments / sizeof *arguments - 1, arguments);
}
