/* Only an unfair run keeps Q from its step.
   expect: verdicts=holds,holds,fails weak=holds,holds,holds caveats=-,-,unfair */
bit tick, done;
active proctype P() { do :: tick = 1 - tick od }
active proctype Q() { done = 1 }
ltl finishes { <> done }
