# Sourced by the scripts that need Python: goes to the repository's root, and gives them one virtual environment.
cd "$(dirname "${BASH_SOURCE[0]}")/../.."
command -v cargo >/dev/null || PATH="$PATH:${CARGO_HOME:-$HOME/.cargo}/bin"
mkdir -p "${CARGO_TARGET_DIR:-target}"
target="$(cd "${CARGO_TARGET_DIR:-target}" && pwd)"
venv="$target/python/venv"

# Installs the pinned tools of one list, unless they are there.
install() {
  [[ -x "$venv/bin/pip" ]] || python3 -m venv "$venv"
  cmp -s "$1" "$venv/${1##*/}" && return
  "$venv/bin/pip" install --quiet --disable-pip-version-check --no-compile -r "$1"
  cp "$1" "$venv/"
}

# Puts the package there, on the workspace's debug build.
link_package() {
  local library="$target/debug/libsoundstage_python.so" package
  [[ -f "$library" ]] || library="${library%.so}.dylib"
  package="$("$venv/bin/python" -c 'import sysconfig; print(sysconfig.get_path("platlib"))')/soundstage"
  rm -rf "$package"
  cp -R host/python/soundstage "$package"
  ln -sf "$library" "$package/_native.abi3.so"
}

install tests/python/requirements.txt
