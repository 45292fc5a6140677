#!/usr/bin/env bash
# Has Compose itself read docker-compose.yml, which needs no Docker engine. The argument is its program.
set -euo pipefail
compose=$1
project=$(mktemp -d)
trap 'rm -rf "$project"' EXIT
cp docker-compose.yml Dockerfile "$project"
cd "$project"

secrets=(POSTGRES_PASSWORD REDIS_PASSWORD ERRAND_SECRET_KEY)
unset "${secrets[@]}"
printf '%s=given\n' "${secrets[@]}" | tee all.env >.env
"$compose" config --quiet

for secret in "${secrets[@]}"; do
  grep -v "^$secret=" all.env >.env
  if "$compose" config --quiet 2>complaint || ! grep -q "$secret" complaint; then
    echo "docker-compose.yml does not insist on $secret" >&2
    exit 1
  fi
done
echo 'docker-compose.yml is valid, and has no default secret.'
