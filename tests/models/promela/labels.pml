/* One loop passes an accept label, and it avoids the progress label.
   expect: verdicts=holds,holds,fails,fails */
byte x;
active proctype P() {
  do
  :: x = 1; accept: x = 0
  :: x = 2; progress: x = 0
  od
}
