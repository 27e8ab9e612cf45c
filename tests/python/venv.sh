# Sourced by `run` and `lint`: goes to the repository's root, and gives them one virtual environment.
cd "$(dirname "${BASH_SOURCE[0]}")/../.."
command -v cargo >/dev/null || PATH="$PATH:${CARGO_HOME:-$HOME/.cargo}/bin"
mkdir -p "${CARGO_TARGET_DIR:-target}"
target="$(cd "${CARGO_TARGET_DIR:-target}" && pwd)"
venv="$target/python/venv"

# Installs the pinned tools of one list, unless they are there.
install() {
  [[ -x "$venv/bin/pip" ]] || python3 -m venv "$venv"
  cmp -s "tests/python/$1" "$venv/$1" && return
  "$venv/bin/pip" install --quiet --disable-pip-version-check --no-compile -r "tests/python/$1"
  cp "tests/python/$1" "$venv/$1"
}
install requirements.txt
