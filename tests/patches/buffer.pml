#define SIZE 3
byte free = 3, used = 0, head, tail, made, taken;
byte slot[SIZE];

active proctype Producer() {
  do
  :: free > 0;
     free--;
     slot[head] = made;
     made = (made + 1) % 4;
     head = (head + 1) % SIZE;
     used++;
  od
}

active proctype Consumer() {
  do
  :: used > 0;
     used--;
     assert(slot[tail] == taken);
     taken = (taken + 1) % 4;
     tail = (tail + 1) % SIZE;
     free++;
  od
}

ltl flows { [] <> (taken == 3) }
