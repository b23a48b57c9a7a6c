/* expect: verdicts=holds,holds,holds warning=not-portable@4 */
bit done;
proctype W() { skip }
init { run W(); _nr_pr == 1; done = 1 }
ltl { <> done }
