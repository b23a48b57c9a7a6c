/* The process of higher priority runs first.
   expect: verdicts=holds,holds */
byte x;
active proctype Low() priority 1 { assert(x == 2) }
active proctype High() priority 5 { x++; x++ }
