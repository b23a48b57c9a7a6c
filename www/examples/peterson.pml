/* Peterson's mutual exclusion
   Nobody shares the critical section, and whoever asks gets in.
   Swap the lines that set wants and turn, then open Repair. */

bool wants[2];
bit turn;
byte inside;

active [2] proctype user() {
  do
  :: wants[_pid] = true;
     turn = 1 - _pid;
waiting:
     !wants[1 - _pid] || turn == _pid;
critical:
     inside++;
     assert(inside == 1);
     inside--;
     wants[_pid] = false
  od
}

ltl served { [] (user[0]@waiting -> <> user[0]@critical) }
