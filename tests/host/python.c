// Runs the Python tests of tests/python, with the packages of this build.
#include "tests/common/program.h"

#include <criterion/criterion.h>

static void run_python_tests(const char *module) {
  scratch place = scratch_create();
  int status = scratch_shell(
      &place, ts_format(&place.arena,
                        "PYTHONPATH=\"$(dirname \"$TILESIM\")/python:$SOURCE/tests/python:$SOURCE/examples/python\" "
                        "OPENBLAS_NUM_THREADS=1 /usr/bin/python3 -m unittest %s",
                        module));
  cr_expect_eq(status, 0, "%s", place.err);
  scratch_remove(&place);
}

Test(python, scripts_under_the_command_line) { run_python_tests("test_scripts"); }

Test(python, access_patterns) { run_python_tests("test_taplib"); }

// A sanitized library cannot be loaded into Python.
#ifndef TS_SANITIZED
Test(python, builder) { run_python_tests("test_builder"); }

Test(python, iron) { run_python_tests("test_iron"); }

Test(python, arrays) { run_python_tests("test_arrays"); }

Test(python, linalg) { run_python_tests("test_linalg"); }
#endif
