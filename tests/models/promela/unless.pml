/* The escape interrupts the loop as soon as it can run.
   expect: verdicts=holds,holds */
byte n;
init { { do :: n++ od } unless { n == 3 }; assert(n == 3) }
