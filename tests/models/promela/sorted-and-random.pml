/* A sorted send goes before greater messages, and a random receive takes the first that fits.
   expect: verdicts=holds,holds */
chan c = [3] of { byte, byte };
init {
  byte v;
  c!!5, 0; c!!2, 1; c!!3, 2;
  c??3, v; assert(v == 2 && len(c) == 2 && c?[2, 1]);
  c?<_, v>; assert(v == 1 && nfull(c))
}
