#!/usr/bin/env bash
# Takes the model of docs/service.md to the service and to the firmware, which must print what that page shows.
#   ship.sh PROGRAM SERVICE
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
read -ra fit < <(sed -n 's|^examples/run.sh \(fit examples/data/claims.csv .*\) -o claims.json$|\1|p' docs/service.md)
"$1" "${fit[@]}" -o "$work/claims.json" >/dev/null
"$1" export "$work/claims.json" --name risk --float -o "$work/risk.h"
flags=(-std=c99 -pedantic -Wall -Wdouble-promotion -Werror -I"$work" examples/firmware.c -lm)
cc "${flags[@]}" -o "$work/firmware"
"$2" "$work/claims.json" | tee "$work/prices"
[[ $("$work/firmware") == $(head -1 "$work/prices") && $(<docs/service.md) == *"$(<"$work/prices")"* ]]
if command -v arm-none-eabi-gcc >/dev/null; then
  arm-none-eabi-gcc -mcpu=cortex-m4 -mthumb -mfloat-abi=hard -Os --specs=nosys.specs "${flags[@]}" -o "$work/firmware.elf"
  arm-none-eabi-size "$work/firmware.elf"
fi
