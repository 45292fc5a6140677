#!/usr/bin/env bash
# Runs the MCP conformance suite against a bot's URL. The suite needs Node 22 or later, so it is installed here, apart.
set -euo pipefail
cd "$(dirname "$0")/.."
npm run -s build
errand=$PWD/dist/bundle/errand.js
unanswerable=$PWD/.ci/conformance-server.yaml

# The other scenarios need the suite's own sample tools, prompts or resources, or what a bot does not offer, such as sessions.
declare -A scenarios=(
  [2025-06-18]='server-initialize ping tools-list'
  [2025-11-25]='server-initialize ping tools-list dns-rebinding-protection'
  [2026-07-28]='server-stateless tools-list dns-rebinding-protection server-sse-multiple-streams caching http-header-validation'
)

scratch=$(mktemp -d)
# The private cluster runs as another user when this runs as root.
chmod 755 "$scratch"
trap 'kill "${server:-}" 2>/dev/null && wait; rm -rf "$scratch"' EXIT
cd "$scratch"
npm install --silent --prefix . --ignore-scripts --no-audit --no-fund @modelcontextprotocol/conformance@0.2.0-alpha.12

PORT=$(node -e "const s = require('net').createServer().listen(0, '127.0.0.1', () => { console.log(String(s.address().port)); s.close() })")
export PORT ERRAND_DATA_DIR=$scratch/data
echo 'bots: { main: { mcp: { access: url, search: true } } }' >errand.yaml
node "$errand" start >errand.log 2>&1 &
server=$!
curl -sf --retry 60 --retry-delay 1 --retry-all-errors -o /dev/null "http://127.0.0.1:$PORT/readyz" || { cat errand.log; exit 1; }
url=$(node "$errand" mcp show main --json | node -p 'JSON.parse(fs.readFileSync(0)).url')

failed=0
for revision in "${!scenarios[@]}"; do
  for scenario in ${scenarios[$revision]}; do
    if node_modules/.bin/conformance server --url "$url" --spec-version "$revision" --scenario "$scenario" \
      --expected-failures "$unanswerable" >result 2>&1; then
      echo "$revision $scenario: $(grep '^Passed' result)"
    else
      cat result
      failed=1
    fi
  done
done
exit $failed
