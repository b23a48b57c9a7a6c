/* After the first statement, an initial value is a step that sets element 0.
   expect: states=5 verdicts=holds,holds warning=late-array@3 */
init { skip; byte y[2] = 4; assert(y[0] == 4 && y[1] == 0) }
