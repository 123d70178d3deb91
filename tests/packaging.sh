#!/usr/bin/env bash
# Forecasts the bundled example from a wheel on one Python, and from a git URL on another.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
uv=$checkout/.venv/bin/uv
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

forecast_with() {
  "$uv" venv --quiet --python "$2" "$1"
  "$uv" pip install --quiet --python "$1" --constraint "$checkout/requirements.lock" "$3"
  "$1/bin/python" --version
  "$1/bin/hyeto" forecast "$("$1/bin/hyeto" example)" --out "$1-out"
  test -s "$1-out/forecast.csv" -a -s "$1-out/report.html"
}

"$uv" build --quiet --wheel --out-dir . "$checkout"
forecast_with wheel "$1" ./hyeto-*.whl
forecast_with git "$2" "hyeto @ git+file://$checkout"
