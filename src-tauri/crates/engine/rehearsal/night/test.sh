#!/bin/sh
set -eu

for test in tests/*.sh; do
  sh -eu "$test" || { echo "$test fails."; exit 1; }
done
echo "The unit tests pass."
