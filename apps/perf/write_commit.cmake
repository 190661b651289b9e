# Writes to OUTPUT a function that returns the commit checked out in SOURCE, or "".
execute_process(COMMAND git --git-dir=${SOURCE}/.git rev-parse --verify --quiet HEAD
                OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
file(CONFIGURE OUTPUT ${OUTPUT} CONTENT
     "namespace sunlit::bench {\nconst char* get_built_commit() { return \"${commit}\"; }\n}\n")
