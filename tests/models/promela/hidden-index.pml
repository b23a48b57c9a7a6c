// A hidden value that is only printed still matters if it is an index.
// expect: verdicts=fails,holds warning=hidden@3
hidden byte at;
byte a[2];

active proctype P() {
  at = 2;
  printf("%d", a[at])
}
