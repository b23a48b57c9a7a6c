/* The dining philosophers
   Each takes the left fork first, so all may wait for ever.
   See what each waits for, then compare the fixes in Repair. */

#define N 3

bool taken[N];
bool eating[N];

active [N] proctype philosopher() {
  byte left = _pid, right = (_pid + 1) % N;
  do
  :: atomic { !taken[left] -> taken[left] = true };
     atomic { !taken[right] -> taken[right] = true };
     eating[_pid] = true;
     assert(!eating[right]);
     eating[_pid] = false;
     taken[right] = false;
     taken[left] = false
  od
}

/* @scene 420 380 "Three at table"
   circle 210 190 112 fill=panel stroke=grey
   for i in 0..2
     group 210 190 turn={120 * i}
       circle 0 -70 26 fill=paper stroke=grey
       circle 0 -70 15 fill=orange show={eating[i]}
       circle 0 -150 30 "{i}" fill=blue fill=green if {eating[i]} click="philosopher[{i}]"
     end
     group 210 190 turn={120 * i - 60}
       line 0 -100 0 -58 width=5 stroke=muted stroke=red if {taken[i]}
       line -7 -58 7 -58 width=4 stroke=muted stroke=red if {taken[i]}
       for tine in -1..1
         line {6 * tine} -58 {6 * tine} -44 width=2 stroke=muted stroke=red if {taken[i]}
       end
     end
   end
   text 210 364 "Click a philosopher. A red fork is taken." ink=muted
   @end */
