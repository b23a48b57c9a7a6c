// Each step fills what it reads of the hidden array, so the array is no part of the state.
// expect: states=2 verdicts=holds,holds
hidden byte spare[4];
bit turn;

active proctype P() {
  byte i;
  do
  :: d_step {
       for (i : 0 .. 2) { spare[i] = turn + i };
       for (i : 0 .. 1) { assert(spare[i + 1] == spare[i] + 1) };
       spare[3] = 9;
       assert(spare[turn] < 3);
       turn = !turn;
       i = 0
     }
  od
}
