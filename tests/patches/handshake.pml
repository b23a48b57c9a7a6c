mtype = { open, data, close, ack };
chan up = [1] of { mtype };
chan down = [1] of { mtype };
bool connected = false;
byte sent, got;

active proctype Client() {
  up!open;
  down?ack;
  do
  :: sent < 3 ->
     up!data;
     sent++;
  :: sent == 3 -> break
  od;
  up!close;
  down?ack;
  assert(got == 3 && !connected)
}

active proctype Server() {
end:
  do
  :: up?open ->
     connected = true;
     down!ack;
  :: up?data ->
     assert(connected);
     got++;
  :: up?close ->
     connected = false;
     down!ack;
  od
}
