# The build step behind MIN_MATCH. It takes TOOL, PROFILE, ARGUMENTS and REPORT.
# REPORT exists only after a success, so a failed check is repeated.

file(REMOVE "${REPORT}")
set(text "There is no profile yet.\n")
if(EXISTS "${PROFILE}")
  execute_process(COMMAND "${TOOL}" report "--profile=${PROFILE}" ${ARGUMENTS}
                  OUTPUT_VARIABLE text RESULT_VARIABLE status)
  if(status EQUAL 2)
    message(NOTICE "${text}")
    message(FATAL_ERROR "The profile is too stale for MIN_MATCH. Record it again; the "
                        "programs were built, and can be profiled as they are.")
  elseif(NOT status EQUAL 0)
    message(FATAL_ERROR "MIN_MATCH could not be checked.")
  endif()
endif()
file(WRITE "${REPORT}" "${text}")
