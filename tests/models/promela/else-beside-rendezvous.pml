/* Q's local step decides whether P's else can run, so a reduction must not take it first.
   expect: verdicts=fails,fails */
chan r = [0] of { byte };
byte go;
active proctype P() { go == 1; if :: r!1 :: else -> assert(false) fi }
active proctype Q() { byte l; go = 1; l++; r?l }
