#!/bin/sh
# Runs a command, which must exit with status 1, and adds the first line of its errors to ./errors.
"$@" 2> all-errors
status=$?
head -n 1 all-errors >> errors
test $status -eq 1
