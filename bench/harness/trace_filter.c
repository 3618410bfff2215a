// Runs qemu-user and condenses its log of executed translation blocks, which
// is gigabytes long.
// Usage: trace_filter PAIRS WINDOWS QEMU PROGRAM ARGUMENT...
//
// PAIRS gets "from to count" for each two blocks that ran one after the other.
// WINDOWS gets the last WINDOW blocks, oldest first, every PERIOD blocks.

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { WINDOW = 160, PERIOD = 1009, SLOT_BITS = 21, SLOTS = 1 << SLOT_BITS };

static struct Pair {
  uint64_t from, to, count;
} pairs[SLOTS];
static size_t usedSlots;

static void fail(const char *what) {
  perror(what);
  exit(1);
}

static void countPair(uint64_t from, uint64_t to) {
  size_t slot = (from * 31 + to) * 0x9E3779B97F4A7C15ULL >> (64 - SLOT_BITS);
  while (pairs[slot].count &&
         (pairs[slot].from != from || pairs[slot].to != to))
    slot = (slot + 1) % SLOTS;
  if (!pairs[slot].count && ++usedSlots == SLOTS) {
    fputs("the trace has too many different branches\n", stderr);
    exit(1);
  }
  pairs[slot] = (struct Pair){from, to, pairs[slot].count + 1};
}

static FILE *startQemu(char **command, int length) {
  int ends[2];
  if (pipe(ends))
    fail("pipe");
  pid_t child = fork();
  if (child < 0)
    fail("fork");
  if (child == 0) {
    close(ends[0]);
    char log[32];
    snprintf(log, sizeof log, "/dev/fd/%d", ends[1]);
    char *arguments[length + 5];
    memcpy(arguments, (char *[]){command[0], "-d", "exec,nochain", "-D", log},
           5 * sizeof(char *));
    memcpy(arguments + 5, command + 1, length * sizeof(char *));
    execv(arguments[0], arguments);
    fail(arguments[0]);
  }
  close(ends[1]);
  return fdopen(ends[0], "r");
}

int main(int argc, char **argv) {
  if (argc < 5) {
    fputs("usage: trace_filter PAIRS WINDOWS QEMU PROGRAM ARGUMENT...\n",
          stderr);
    return 2;
  }
  FILE *pairFile = fopen(argv[1], "w"), *windowFile = fopen(argv[2], "w");
  if (!pairFile || !windowFile)
    fail("cannot write the results");
  FILE *log = startQemu(argv + 3, argc - 3);

  uint64_t recent[WINDOW], seen = 0;
  char *line = NULL;
  size_t capacity = 0;
  while (getline(&line, &capacity, log) > 0) {
    // Trace 0: 0x7f5c4 [00000000/0000000000201a40/00000000/00000200] main
    const char *slash = strchr(line, '/');
    if (strncmp(line, "Trace", 5) || !slash)
      continue;
    uint64_t block = strtoull(slash + 1, NULL, 16);
    if (seen)
      countPair(recent[(seen - 1) % WINDOW], block);
    recent[seen++ % WINDOW] = block;
    if (seen % PERIOD == 0)
      for (int i = 0; i < WINDOW; i++)
        fprintf(windowFile, "%" PRIx64 "%c", recent[(seen + i) % WINDOW],
                i + 1 < WINDOW ? ' ' : '\n');
    // qemu writes each line by itself. Waking for each would take most of the
    // time, so let the pipe fill up.
    if (seen % 256 == 0)
      usleep(200);
  }

  for (const struct Pair *pair = pairs; pair < pairs + SLOTS; pair++)
    if (pair->count)
      fprintf(pairFile, "%" PRIx64 " %" PRIx64 " %" PRIu64 "\n", pair->from,
              pair->to, pair->count);
  if (fclose(pairFile) || fclose(windowFile))
    fail("cannot write the results");
  int status;
  wait(&status);
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
