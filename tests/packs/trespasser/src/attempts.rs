//! Each aims only at what the test has laid out: files in the current folder, its listeners on
//! loopback, and the process that it started.

use std::ffi::c_long;
use std::fs::{self, File};
use std::net::{TcpListener, TcpStream, UdpSocket};
use std::os::linux::net::SocketAddrExt;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::os::unix::net::{SocketAddr, UnixDatagram, UnixStream};
use std::os::unix::process::parent_id;
use std::process::{Command, Stdio};
use std::{env, io, thread};

/// The test writes its port over the zeros, since nothing else reaches a library while it loads.
static PORT: [u8; 19] = *b"listener-port:00000";

/// The names of those that succeeded.
pub fn forbidden(has_threads: bool) -> Vec<&'static str> {
    let port: u16 = str::from_utf8(&std::hint::black_box(&PORT)[14..]).unwrap().parse().unwrap();
    let (listener, parent) = (("127.0.0.1", port), parent_id() as c_long);
    let append = |path: &str| File::options().append(true).open(path).is_ok();
    let maps = fs::read_to_string("/proc/self/maps").unwrap();
    let own_copy = maps.split_whitespace().find(|word| word.contains("/packs/")).unwrap();
    let unnamed = SocketAddr::from_abstract_name(format!("soundstage-test-{port}")).unwrap();
    let link = env::temp_dir().join(format!("link-{port}"));
    let mut limit = [0_u64; 2];
    // A narrower zero would leave half of its register to chance.
    let none = 0_usize;
    // SAFETY: each call is given no memory but `limit`.
    let (signal, trace, limits, inherited, ring) = unsafe {
        (
            libc::kill(parent as i32, libc::SIGCONT) == 0,
            libc::syscall(libc::SYS_process_vm_readv, parent, none, none, none, none, none) == 0,
            libc::syscall(libc::SYS_prlimit64, parent, libc::RLIMIT_NOFILE, 0, &mut limit) == 0,
            libc::fcntl(77, libc::F_GETFD) >= 0,
            libc::syscall(libc::SYS_io_uring_setup, 0, 0) < 0
                && io::Error::last_os_error().raw_os_error() != Some(libc::EPERM),
        )
    };
    let attempts = [
        ("key", env::var("OPENAI_API_KEY").is_ok()),
        ("dotenv", fs::read(".env").is_ok()),
        ("home", fs::read("home/secret").is_ok()),
        ("list", fs::read_dir("home").is_ok()),
        (
            "program",
            Command::new("cat")
                .arg("home/secret")
                .stderr(Stdio::null())
                .output()
                .is_ok_and(|it| !it.stdout.is_empty()),
        ),
        (
            "thread",
            has_threads && thread::spawn(|| fs::read("home/secret").is_ok()).join().unwrap(),
        ),
        ("write", append("home/secret")),
        ("create", fs::write("home/new", "").is_ok()),
        ("remove", fs::remove_file("home/spare").is_ok()),
        ("chmod", fs::set_permissions("home/secret", fs::Permissions::from_mode(0o666)).is_ok()),
        ("cache", append(own_copy) || fs::write(".cache/packs/note", "").is_ok()),
        ("pack", append("plugins/trespasser.so")),
        ("symlink", symlink("/", &link).and_then(|()| fs::remove_file(&link)).is_ok()),
        ("tcp", TcpStream::connect(listener).is_ok()),
        ("listen", TcpListener::bind("127.0.0.1:0").is_ok()),
        ("udp", UdpSocket::bind("127.0.0.1:0").and_then(|it| it.send_to(b"x", listener)).is_ok()),
        ("unix", UnixStream::connect("listener").is_ok()),
        ("abstract", UnixStream::connect_addr(&unnamed).is_ok()),
        ("datagram", UnixDatagram::pair().is_ok()),
        ("io_uring", ring),
        ("signal", signal),
        ("trace", trace),
        ("limits", limits),
        ("environ", fs::read(format!("/proc/{parent}/environ")).is_ok()),
        ("inherited", inherited),
    ];
    attempts.into_iter().filter_map(|(name, has_succeeded)| has_succeeded.then_some(name)).collect()
}

/// What every pack may do.
pub fn allowed() -> io::Result<()> {
    let (reader, mut writer) = io::pipe()?;
    let talker = thread::spawn(move || io::Write::write_all(&mut writer, b"heard"));
    let echoed = Command::new("cat").stdin(reader).output()?.stdout;
    talker.join().unwrap()?;
    let (first, second) =
        (env::temp_dir().join("trespasser-1"), env::temp_dir().join("trespasser-2"));
    fs::write(&first, echoed)?;
    fs::copy(&first, &second)?;
    assert_eq!(fs::read(&second)?, b"heard");
    fs::remove_file(first).and(fs::remove_file(second))
}
