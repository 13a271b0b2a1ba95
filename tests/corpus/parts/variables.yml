from_file: file
layer: vars_files
