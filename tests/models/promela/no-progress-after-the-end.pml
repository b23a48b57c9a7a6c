// `np_` is true in the last state of this run, and false in its repeats, so a run that ends is no endless idling.
// expect: verdicts=holds,holds,holds,fails,holds,holds,holds,holds,holds
byte x;
active proctype P() { x = 1; end: x == 2 }

never idles { do :: true :: np_ -> break od; accept: do :: np_ od }
never last_state { np_; np_ }
never repeat { np_; np_; np_ }
ltl seen { <> (np_ && (x == 1)) }
ltl ceases { <> [] !np_ }
ltl compared { <> [] (np_ == 0) }
ltl invariant { [] np_ }
