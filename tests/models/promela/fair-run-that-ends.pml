/* SPIN misses this violation under weak fairness.
   expect: verdicts=holds,holds,fails weak=holds,holds,fails */
byte v;
active proctype A() { v = 1 }
active proctype B() { v = 2 }
ltl settles { <>[] (v == 5) }
