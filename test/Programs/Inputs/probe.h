// probe() aborts unless the stack unwinds all the way, past main.

#include <stdlib.h>
#include <unwind.h>

void _start(void);

static _Unwind_Reason_Code visit(struct _Unwind_Context *frame, void *reached) {
  *(int *)reached |= _Unwind_GetRegionStart(frame) == (_Unwind_Ptr)_start;
  return _URC_NO_REASON;
}

__attribute__((noinline)) static void probe(void) {
  // Unwinding is slow, and a random program may loop for long.
  static int calls;
  int reached = 0;
  if (++calls > 300)
    return;
  _Unwind_Backtrace(visit, &reached);
  if (!reached)
    abort();
}
