// A step that writes one element of a hidden array may still rely on an earlier step for another.
// expect: verdicts=holds,holds warning=hidden@3 warning=hidden@4 warning=hidden@5 warning=hidden@7
hidden byte fixed[2];
hidden byte partly[3];
hidden byte copied[2];
typedef Pair { byte left, right };
hidden Pair pair;

active proctype P() {
  byte i;
  fixed[0] = 1;
  d_step { fixed[1] = 2; assert(fixed[0] == 1) };
  partly[2] = 1;
  d_step { for (i : 0 .. 1) { partly[i] = 0 }; assert(partly[i] == 1) };
  copied[0] = 1;
  d_step { copied[1] = 0; copied[1] = copied[0]; assert(copied[1] == 1) };
  pair.left = 1;
  atomic { pair.right = 2; assert(pair.left == 1) }
}
