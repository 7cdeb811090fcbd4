# Remove this file once the compiler, the loader and the machine-code core all link.
add_link_options(-Wl,--unresolved-symbols=ignore-all)
