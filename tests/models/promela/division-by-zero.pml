/* A fault of the model leaves its properties undecided.
   expect: verdicts=unknown,unknown error=division@3 */
init { byte d; d = 1 / d }
