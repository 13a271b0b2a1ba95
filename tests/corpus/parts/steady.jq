# Leaves out of the registered results what no two runs share, and drover's own wording.

def passing: del(.start, .end, .delta, .elapsed, .atime, .mtime, .ctime, .inode, .dev, .blocks, .version);

# Diffs are compared as they are printed.
def inner_workings: del(.diff, .invocation, .exception, .warnings, .deprecations);

# Ansible names the temporary file from which it copied.
def staging: if has("checksum") and has("dest") then del(.src) else . end;

def wording: if .failed == true then del(.msg) else . end;

# Fields that came, went or changed on the way to ansible-core 2.20.
def older: if $is_reference then . else del(.attempts, .false_condition, .file) end;

walk(if type == "object" then passing | inner_workings | staging | wording | older else . end)
