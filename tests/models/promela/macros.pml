/* Macros, inlines, records and named mtypes, without semicolons.
   expect: verdicts=holds,holds */
#define TWICE(x) ((x) + (x))
#if TWICE(2) > 3
#define N 2
#else
#define N 9
#endif
mtype:colour = { red, green }
typedef Cell { mtype:colour c; byte n[N] }
Cell cells[N]
inline fill(at) { cells[at].c = green; cells[at].n[at] = TWICE(at) }
init {
  fill(1)
  assert(cells[1].n[1] == 2 && cells[1].c == green && cells[0].c == 0)
}
