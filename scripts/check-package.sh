#!/usr/bin/env bash
# Installs Errand outside the checkout in each supported way, and has each installation do the main job.
# The installs from git take the last commit, not the working tree.
set -euo pipefail

checkout=$PWD
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# Prisma's engine must not be needed: neither a download nor a cached copy is to be had.
export PRISMA_ENGINES_MIRROR=http://127.0.0.1:1 XDG_CACHE_HOME=$scratch/cache
export npm_config_audit=false npm_config_fund=false npm_config_prefer_offline=true npm_config_loglevel=error

if grep -q '"resolved"' package-lock.json; then
  echo 'package-lock.json holds download addresses. Run: npm install --omit-lockfile-registry-resolved' >&2
  exit 1
fi

# check FOLDER COMMAND NPM_INSTALL_ARGUMENTS...
check() {
  local folder=$scratch/$1 command=$scratch/$1/$2
  shift 2
  echo "npm install $*"
  mkdir "$folder"
  (cd "$folder" && npm install --prefix "$folder" "$@" && "$command" --version)
  ERRAND_BIN=$command npx vitest run test/e2e/main-job.test.ts
  rm -rf "$folder"
}

tarball=$scratch/$(npm pack --silent --pack-destination "$scratch")
check packed node_modules/.bin/errand "$tarball"

git clone --quiet --bare "$checkout" "$scratch/errand.git"
check git node_modules/.bin/errand "git+file://$scratch/errand.git"
check git-global bin/errand --global --install-links "git+file://$scratch/errand.git"
