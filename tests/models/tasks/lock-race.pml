/* www/examples/lock-race.tasks, translated by hand. SPIN gives the same answer for its assertion. */
/* expect: verdicts=fails,holds */
chan lock = [0] of { bit };
chan unlock = [0] of { bit };
bool locked, held;

active proctype Task1() {
  do
  :: if
     :: locked -> end1: unlock!0
     :: else -> end2: lock!0
     fi;
     if :: break :: skip fi
  od
}

active proctype Task2() {
end:
  do
  :: lock?_ -> assert(!held); held = true; locked = true;
     if :: break :: skip fi
  :: unlock?_ -> held = false; locked = false;
     if :: break :: skip fi
  od
}
