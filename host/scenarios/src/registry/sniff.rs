//! What can be told of a library without running any of it.

use std::env::consts::{ARCH, OS};

use anyhow::{Result, bail, ensure};
use object::{Architecture, BinaryFormat, FileKind, Object, ObjectKind, ObjectSegment};

const FORMAT: BinaryFormat = if cfg!(windows) {
    BinaryFormat::Pe
} else if cfg!(target_vendor = "apple") {
    BinaryFormat::MachO
} else {
    BinaryFormat::Elf
};

const ARCHITECTURES: [(&str, Architecture); 5] = [
    ("x86_64", Architecture::X86_64),
    ("x86", Architecture::I386),
    ("aarch64", Architecture::Aarch64),
    ("arm", Architecture::Arm),
    ("riscv64", Architecture::Riscv64),
];

pub(crate) fn check(bytes: &[u8]) -> Result<()> {
    const TRUNCATED: &str = "it is truncated or damaged; copy or build it again";
    ensure!(!bytes.is_empty(), "it is empty; copy or build it again");
    match FileKind::parse(bytes) {
        Err(_) => bail!(
            "it is not a shared library; remove it, or build a pack with `crate-type = [\"cdylib\"]`"
        ),
        // Which half of a universal binary counts is the system loader's business.
        Ok(FileKind::MachOFat32 | FileKind::MachOFat64) => return Ok(()),
        Ok(_) => {}
    }
    let Ok(file) = object::File::parse(bytes) else { bail!(TRUNCATED) };
    let is_foreign =
        ARCHITECTURES.iter().any(|(name, its)| *name == ARCH && *its != file.architecture());
    ensure!(
        file.format() == FORMAT && !is_foreign,
        "it was built for another architecture or system ({:?}, {:?}); build it for {ARCH} {OS}",
        file.architecture(),
        file.format()
    );
    ensure!(file.segments().all(|segment| segment.data().is_ok()), TRUNCATED);
    ensure!(
        file.kind() == ObjectKind::Dynamic,
        "it is not a shared library, but a program or an object file; build it with `crate-type = [\"cdylib\"]`"
    );
    Ok(())
}
