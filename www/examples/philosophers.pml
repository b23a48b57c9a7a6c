/* The dining philosophers
   Each takes the left fork first, so all may wait for ever.
   See what each one waits for, then open Repair and compare the fixes. */

#define N 3

bool taken[N];
bool eating[N];

active [N] proctype philosopher() {
  byte left = _pid, right = (_pid + 1) % N;
  do
  :: atomic { !taken[left] -> taken[left] = true };
     atomic { !taken[right] -> taken[right] = true };
     eating[_pid] = true;
     assert(!eating[right]);
     eating[_pid] = false;
     taken[right] = false;
     taken[left] = false
  od
}
