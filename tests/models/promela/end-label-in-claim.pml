// A never claim has matched as soon as it is at an end label, even where it starts or inside `atomic`.
// expect: verdicts=holds,holds,fails,fails,fails,holds
byte x;
active proctype P() { x = 1 }

never reaches { x == 0; end: x == 7 }
never starts { end: x == 7 }
never passes { atomic { x == 0; end: x == 0; x == 0 }; x == 7 }
never misses { x == 7; end: x == 0 }
