/* 256 sorts after 2, and only then becomes 0.
   expect: states=3 verdicts=holds,fails */
chan c = [2] of { byte };
init { byte n = 255; c!2; c!!n + 1; c?0 }
