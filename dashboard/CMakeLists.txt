# The dashboard's page. Node is looked for when it is built, so the lint preset needs none.
file(GLOB_RECURSE page_sources CONFIGURE_DEPENDS src/* static/*)
set(page_files index.html app.js app.css icon.svg licenses.txt)
list(TRANSFORM page_files PREPEND "${DROVER_LIBEXEC}/dashboard/")

add_custom_command(OUTPUT ${page_files}
    DEPENDS ${page_sources} build.js package-lock.json tsconfig.json
    COMMAND ./install
    COMMAND node build.js "${DROVER_LIBEXEC}/dashboard"
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    COMMENT "Building the dashboard's page"
    VERBATIM)
add_custom_target(drover-page DEPENDS ${page_files})
add_dependencies(drover drover-page)
