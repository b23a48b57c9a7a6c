/* P stops with x at 1 only while Q is not ready, so a reduction must not hurry Q.
   expect: verdicts=holds,holds,fails */
chan r = [0] of { byte };
byte go, x;
active proctype P() { go == 1; atomic { x = 1; r!1 } }
active proctype Q() { byte l; go = 1; l++; atomic { r?l; x = 0 } }
ltl never_one { [] (x == 0) }
