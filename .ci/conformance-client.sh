#!/bin/bash
# Runs the MCP conformance suite's client scenarios through Errand's own client code. The suite needs Node 22 or later,
# so it is installed here and is no dependency of the package.
set -euo pipefail
cd "$(dirname "$0")/.."

suite=$(mktemp -d)
trap 'rm -rf "$suite"' EXIT
npm install --prefix "$suite" --silent --ignore-scripts @modelcontextprotocol/conformance@0.2.0-alpha.12
npm run -s build
node .ci/conformance-client-suite.mjs "$suite/node_modules/@modelcontextprotocol/conformance" "$@"
