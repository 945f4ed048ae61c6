#!/usr/bin/env bash
# A compiler launcher for the projects of check.sh, which would each take minutes to compile the engine. A piece of it is
# only preprocessed, which shows that its command finds every header, and the object comes from ENGINE_OBJECTS.
set -euo pipefail
source=${*: -1}
[[ $source == */ridgeline/precompiled/*.cpp ]] || exec "$@"
object=${*: -3:1}
[[ " $* " == *" -DRIDGELINE_PRECOMPILED "* ]]
"$@" -E
cp "$ENGINE_OBJECTS/include/ridgeline/precompiled/${source##*/}.o" "$object"
