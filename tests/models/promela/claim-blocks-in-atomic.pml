// A claim that blocks inside `atomic` does not go on in the next state. Inside a `d_step` it fails.
// expect: verdicts=holds,holds,holds,fails,fails
byte x;
active proctype P() { do :: x = 1 - x od }

never blocks { atomic { x == 0; x == 1 } }
never passes { atomic { x == 0; x < 1 }; x == 1 }
never breaks { d_step { x == 0; x == 7 }; x == 7 }
