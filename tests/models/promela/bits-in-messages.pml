// A bit in a message is one bit wide unless it is the only field, whether or not it is part of a record.
// expect: states=13 verdicts=holds,holds
typedef Flags { bool flag[2] };
typedef Nested { byte count; Flags inner };
typedef Lone { bit only };
chan flags = [1] of { Flags };
chan nested = [1] of { Nested };
chan lone = [1] of { Lone };

init {
  Flags f;
  Nested n;
  byte value;
  f.flag[0] = 3;
  flags!f;
  flags?f;
  assert(f.flag[0] == 1);
  d_step { n.count = 3; n.inner.flag[1] = 3 };
  nested!n;
  nested?n;
  assert(n.count == 3 && n.inner.flag[1] == 1);
  lone!2;
  lone?value;
  assert(value == 2)
}
