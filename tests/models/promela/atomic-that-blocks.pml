/* Q runs while P is blocked inside its atomic sequence, and sees the 1.
   expect: verdicts=fails,holds */
byte x, y;
active proctype P() { atomic { x = 1; y == 1; x = 0 } }
active proctype Q() { assert(x == 0); y = 1 }
