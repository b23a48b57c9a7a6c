/* An index out of range is a failed assertion.
   expect: verdicts=fails,holds */
byte a[2];
init { byte i, x = 3; for (i : 0 .. 2) { x = a[i] } }
