/* A ticket lock with billions of states
   Exhaustive search gives up long before 17 clients queue.
   Open NAYO and then Bug hunt, and see a ticket given twice. */

#define CLIENTS 20
#define TICKETS 16

byte issued, serving, inside;

active [CLIENTS] proctype client() {
  byte ticket;
  do
  :: printf("working\n");
     printf("saving\n");
     atomic { ticket = issued; issued = (issued + 1) % TICKETS };
     ticket == serving;
     inside++;
     assert(inside == 1);
     inside--;
     serving = (serving + 1) % TICKETS
  od
}
