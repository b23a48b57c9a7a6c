/* Two sends in a row break the trace.
   expect: verdicts=holds,holds,fails */
chan c = [2] of { bit };
active proctype P() { do :: c!1 :: c?1 od }
trace { do :: c!1; c?1 od }
