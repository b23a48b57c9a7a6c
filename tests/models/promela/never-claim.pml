/* The claim matches the run on which x stays 1.
   expect: verdicts=holds,holds,fails */
byte x;
active proctype P() { if :: x = 1 :: x = 2 fi }
never { do :: true :: x == 1 -> break od; accept: do :: x == 1 od }
