/* Runs a script with the library in HOME, whatever the environment holds, and
 * with a fixed seed for string hashes. */

#include "Python.h"

static void check(PyStatus status) {
  if (PyStatus_Exception(status))
    Py_ExitStatusException(status);
}

int main(int argc, char **argv) {
  PyPreConfig early;
  PyPreConfig_InitIsolatedConfig(&early);
  early.utf8_mode = 1;
  check(Py_PreInitialize(&early));

  PyConfig config;
  PyConfig_InitIsolatedConfig(&config);
  config.parse_argv = 1;
  config.site_import = 0;
  config.write_bytecode = 0;
  config.use_hash_seed = 1;
  config.hash_seed = 1;
  config.module_search_paths_set = 1;
  check(PyWideStringList_Append(&config.module_search_paths, L"" HOME));
  check(PyConfig_SetString(&config, &config.home, L"" HOME));
  /* The executable's own path would move all that is allocated after it. */
  check(PyConfig_SetString(&config, &config.executable, L"/python"));
  argv[0] = "python";
  check(PyConfig_SetBytesArgv(&config, argc, argv));
  check(Py_InitializeFromConfig(&config));
  PyConfig_Clear(&config);
  return Py_RunMain();
}
