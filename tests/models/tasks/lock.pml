/* www/examples/lock.tasks, translated by hand. SPIN gives the same answer for its assertion. */
/* expect: verdicts=holds,holds */
chan lock = [0] of { bit };
chan unlock = [0] of { bit };
chan body_done = [0] of { bit };
bool locked, held;

active proctype Task1() {
  do
  :: if
     :: locked -> end1: unlock!0; body_done?_
     :: else -> end2: lock!0; body_done?_
     fi;
     if :: break :: skip fi
  od
}

active proctype Task2() {
end:
  do
  :: lock?_ -> assert(!held); held = true; locked = true; body_done!0;
     if :: break :: skip fi
  :: unlock?_ -> held = false; locked = false; body_done!0;
     if :: break :: skip fi
  od
}
