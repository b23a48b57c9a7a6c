/* C cannot run here.
   expect: error=unsupported@3 */
init { c_code { printf("hi"); } }
