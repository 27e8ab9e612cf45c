# Sourced by `run`: defines `cross`, which is `cargo build` for Windows, with its tools under $work.
triple=x86_64-pc-windows-gnu

if rustup target list --installed 2>/dev/null | grep -qx $triple; then
  cross() { cargo build --target $triple "$@"; }
  return
fi
command -v micromamba >/dev/null || fail "run \`rustup target add $triple\`, or install micromamba"

# conda-forge has no standard library for this target, so it is built from its source.
rust=$work/rust
[[ -x $rust/bin/rustc ]] || micromamba create -y -q -p "$rust" -c conda-forge rust=1.95.0 rust-src=1.95.0
objects=$rust/lib/rustlib/$triple/lib
mkdir -p "$objects"
for name in rsbegin rsend; do
  [[ -f $objects/$name.o ]] || RUSTC_BOOTSTRAP=1 "$rust/bin/rustc" --target $triple --emit=obj \
    -o "$objects/$name.o" "$rust/lib/rustlib/src/rust/library/rtstartup/$name.rs"
done
cross() {
  PATH=$rust/bin:$PATH RUSTC_BOOTSTRAP=1 CARGO_TARGET_X86_64_UNKNOWN_LINUX_GNU_LINKER=cc \
    cargo build --target $triple -Zbuild-std=std,panic_unwind "$@"
}
