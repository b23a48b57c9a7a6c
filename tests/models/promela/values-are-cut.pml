/* Each value is cut to its variable, but the elements of a bit array are bytes.
   expect: verdicts=holds,holds */
byte b = 255; short s = 32767; bit one, many[2]; unsigned u : 3;
init {
  b++; s++; one = 2; many[0] = 2; u = 9;
  assert(b == 0 && s == -32768 && one == 0 && many[0] == 2 && u == 1 && -7 / 2 == -3 && -7 % 2 == -1)
}
