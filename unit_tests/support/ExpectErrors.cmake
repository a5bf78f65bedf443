# Builds `target` in `build_directory`, and fails unless the compiler prints every error that the
# `expect:` comments of `source` name.

execute_process(COMMAND ${CMAKE_COMMAND} --build ${build_directory} --target ${target}
                        --config "${config}"
                OUTPUT_VARIABLE output ERROR_VARIABLE output)

set(marker "// expect: ")
if(on_gpu)
  set(marker "// expect( on a GPU)?: ")
endif()
file(STRINGS ${source} expected REGEX "${marker}")
list(TRANSFORM expected REPLACE ".*${marker}" "")

foreach(message IN LISTS expected)
  set(copies ${expected})
  list(FILTER copies INCLUDE REGEX "^${message}$")
  list(LENGTH copies wanted)
  string(REGEX MATCHALL "error[^\n;]*${message}" matches "${output}")
  list(LENGTH matches printed)
  if(printed LESS wanted)
    message(FATAL_ERROR "${output}\nThe compiler printed '${message}' ${printed} times, not ${wanted}")
  endif()
endforeach()
