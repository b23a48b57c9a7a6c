/* A process is removed only after the younger ones, so the count stays at 3.
   expect: verdicts=holds,holds */
active proctype Old() { skip }
active proctype Watch() { timeout; assert(_nr_pr == 3) }
active proctype Young() { end: false }
