set(check -P ${CMAKE_CURRENT_SOURCE_DIR}/Check.cmake)
add_test(NAME layers COMMAND ${CMAKE_COMMAND} -Droot=${PROJECT_SOURCE_DIR} ${check})

# The check must find each kind of breach, in a tree of that one file.
function(gabbro_add_breach name file header complaint)
  set(root ${CMAKE_CURRENT_BINARY_DIR}/${name})
  file(WRITE ${root}/${file} "#include ${header}\n")
  add_test(NAME layers.${name} COMMAND ${CMAKE_COMMAND} -Droot=${root} ${check})
  set_tests_properties(layers.${name} PROPERTIES PASS_REGULAR_EXPRESSION "${file} ${complaint}")
endfunction()

gabbro_add_breach(upwards impl/core/a.hpp <gabbro/impl/blas/product.hpp> "may not")
gabbro_add_breach(sideways impl/lu/a.hpp <gabbro/impl/householder/qr.hpp> "may not")
gabbro_add_breach(public impl/ilu/a.cpp <gabbro/ilu.hpp> "may not")
gabbro_add_breach(kernel impl/lu/a.cpp <gabbro/impl/cuda/warp.cuh> "may not")
gabbro_add_breach(backend src/gabbro/a.hpp <gabbro/impl/cuda/lu.hpp> "may not")
gabbro_add_breach(vendor impl/blas/a.cpp <cublas_v2.h> "may not")
gabbro_add_breach(relative impl/core/a.hpp [["../lu/lu.hpp"]] "may not")
gabbro_add_breach(new_folder impl/new/a.hpp <vector> "is in no layer")
