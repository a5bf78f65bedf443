# cmake -Dcommand=LIST -Dstatus=N -Dpattern=REGEX [-Dsaved=FILE] -P Expect.cmake
# Fails unless the command exits with that status, and its output followed by the file that it
# saved matches the pattern.

if(saved)
  file(REMOVE ${saved})
endif()
execute_process(COMMAND ${command} RESULT_VARIABLE actual OUTPUT_VARIABLE text ERROR_VARIABLE text)
if(saved AND EXISTS ${saved})
  file(READ ${saved} content)
  string(APPEND text "${content}")
endif()
message("${text}")
if(NOT actual STREQUAL status OR NOT text MATCHES "${pattern}")
  message(FATAL_ERROR "Expected status ${status} and a match of '${pattern}'; got status ${actual}")
endif()
