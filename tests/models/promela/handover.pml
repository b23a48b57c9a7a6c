/* A rendezvous passes the atomic turn to the receiver.
   expect: verdicts=holds,holds,holds */
chan r = [0] of { bit };
byte x;
active proctype S() { r!1 }
active proctype R() { atomic { r?_; x = 1; x = 0 } }
ltl unseen { [] (x == 0) }
