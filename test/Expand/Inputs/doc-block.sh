#!/bin/sh
# doc-block.sh PAGE NAME prints the code block of docs/PAGE whose opening fence ends in NAME.
exec awk -v name="$2" '/^```/ { inside = ($2 == name); next } inside { print; found = 1 }
                       END { exit !found }' "$(dirname "$0")/../../../docs/$1"
