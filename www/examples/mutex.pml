/* Mutual exclusion with one wrong turn
   PA and PB must not change x at once, but they can. Press Repair:
   a patch mends the text, and Updates shows which edit to the run
   the automaton in the constraints tab rules out.

   After Algorithm 5.1 of Kelly's thesis, with its misprints mended. */

bool flag1A, flag2A;
bool turn1B, turn2B;
bool flag1B, flag2B;
bool x, y;
bool ta, tb, tc, td;   /* ta: PA is changing x.  tb, tc: PB is. */

proctype PA() {
  do
  :: flag1A = true;
     turn1B = false;
     do
     :: if
        :: !flag1B || !turn1B ->
           atomic { x = x && y; ta = true; }
           ta = false;
           flag1A = false;
           if
           :: turn1B ->
              flag2A = true;
              turn2B = true;
              do
              :: if
                 :: !flag2B || !turn2B ->
                    y = false;
                    tc = false;
                    flag2A = false;
                    break;
                 :: else;
                 fi;
              od;
           :: else;
           fi;
           break;
        :: else;
        fi;
     od;
  od;
}

proctype PB() {
  do
  :: flag1B = true;
     turn1B = false;
     do
     :: if
        :: !flag1A || turn1B ->
           atomic { x = x && y; tc = true; }
           tc = false;
           flag2B = true;
           turn2B = false;
           do
           :: if
              :: !flag2A || turn2B ->
                 y = !y;
                 td = false;
                 atomic { x = x || y; tb = true; }
                 tb = false;
                 flag2B = false;
                 flag1B = false;
                 break;
              :: else;
              fi;
           od;
           break;
        :: else;
        fi;
     od;
  od;
}

init {
  run PA();
  run PB();
}

ltl mutex { [] !(ta && (tb || tc)) }
