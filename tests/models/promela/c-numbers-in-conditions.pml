/* expect: verdicts=holds,holds */
#if 010 == 8 && 0x10 == 16
init { assert(010 == 10) }
#else
init { assert(false) }
#endif
