/* The alternating-bit protocol
   Messages arrive in order, though both links may lose them.
   Open Charts to see why delivery can still stall for ever. */

#define COUNT 3

mtype = { data, ack };

chan toReceiver = [1] of { mtype, bit, byte };
chan toSender = [1] of { mtype, bit };
byte delivered;

active proctype sender() {
  bit tag, echo;
  byte payload;
  do
  :: if
     :: toReceiver ! data, tag, payload
     :: printf("lost data\n")
     fi;
     if
     :: toSender ? ack, echo ->
        if
        :: echo == tag -> tag = 1 - tag; payload = (payload + 1) % COUNT
        :: else
        fi
     :: timeout
     fi
  od
}

active proctype receiver() {
  bit tag, expected;
  byte payload;
  do
  :: toReceiver ? data, tag, payload ->
     if
     :: tag == expected ->
        assert(payload == delivered);
        delivered = (delivered + 1) % COUNT;
        expected = 1 - expected
     :: else
     fi;
     if
     :: toSender ! ack, tag
     :: printf("lost ack\n")
     fi
  od
}

ltl arrives { <> (delivered == 1) }
