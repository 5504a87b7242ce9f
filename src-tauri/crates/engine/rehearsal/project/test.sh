#!/bin/sh
set -eu

[ "$(sh tip.sh 1000 15)" = "Total: 11.50" ]
echo "The unit tests pass."
