// Small models that the page's own tests share.

export const LIGHT = {
  name: "light.kripke",
  source: "S = {off, on:lit, stuck}\nR = {off:on;stuck, on:off, stuck:stuck}\nSPEC AG AF lit\nSPEC EF lit\n",
};
export const MENDED = LIGHT.source.replace("stuck:stuck", "stuck:on");

/** Far more states than any test waits for. */
export const ENDLESS = {
  name: "endless.pml",
  source:
    "int a, b, c;\nactive proctype count() {\n  do\n  :: a++\n  :: b++\n  :: c++\n  od\n}\nltl { [] (a + b + c >= 0) }\n",
};

export const MARKUP = '<img src=x onerror="window.ran=1">';
