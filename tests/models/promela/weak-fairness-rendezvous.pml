/* A receiver is not owed a turn, so A may toggle for ever.
   expect: verdicts=holds,holds,fails weak=holds,holds,fails */
chan c = [0] of { bit };
bit done, toggled;
active proctype A() { do :: c!0 :: toggled = 1 - toggled od }
active proctype C() { c?_; done = 1 }
ltl { <> done }
