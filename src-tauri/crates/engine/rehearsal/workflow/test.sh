#!/bin/sh
# Runs each file that says it is a test, wherever a workflow lets its roles write one.
set -eu

[ "$(sh tip.sh 1000 15)" = "Total: 11.50" ]
git grep -l --untracked '^# A test of the rehearsal' | while read -r test; do
  sh -eu "$test" || { echo "$test fails."; exit 1; }
done
echo "The unit tests pass."
