#!/bin/sh
# Prints a bill with its tip. Amounts are in cents.
# Usage: tip.sh BILL PERCENT
set -eu

bill=$1
percent=$2
total=$((bill + bill * percent / 100))

printf 'Total: %d.%02d\n' $((total / 100)) $((total % 100))
