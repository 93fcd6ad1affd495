#!/bin/sh
# Lints and type-checks the HTML report's script, and lints the scripts that test it.
set -eu
cd "$(dirname "$0")/../.."
web=advisor/report/web

# Debian keeps eslint's modules where only its own Node.js looks.
lint() {
    NODE_PATH=/usr/share/nodejs eslint --format unix --no-eslintrc --config $web/.eslintrc.json "$@"
}

tsc --project $web

# The page's files share one scope, so only together do they show what is unused or undefined.
lint --rule 'no-undef: off' --rule 'no-unused-vars: off' $web/*.js
cat $web/*.js | lint --stdin --stdin-filename "all of $web"

lint --env node tests/*/*.js tests/*/*/*.js
