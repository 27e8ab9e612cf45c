//! An agent that is another program, started anew for each episode.

use std::io::{BufReader, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel, sync_channel};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use soundstage_episode::driver::{Timed, lines};

/// How long a program has to end by itself, once its input or its output has.
const GRACE: Duration = Duration::from_secs(2);

/// A path is taken whole, so that one with spaces needs no quotes.
pub(crate) fn words(command: &str) -> Result<Vec<String>> {
    match Path::new(command).is_file() {
        true => Ok(vec![command.into()]),
        false => shell_words::split(command).context("--agent-cmd"),
    }
}

/// What results call a program. Any argument may be a key, so only those that name its code are kept.
pub fn program_name(command: &str) -> String {
    let words = words(command).unwrap_or_default();
    let is_flag = |word: &&String| word.starts_with('-') && *word != "-m";
    let after_python = words.iter().position(|word| word.contains("python")).map(|at| at + 1);
    let first_argument = after_python.map(|at| at + words[at..].iter().take_while(is_flag).count());
    let module_flag = first_argument.filter(|at| words.get(*at).is_some_and(|word| word == "-m"));
    let mut shown: Vec<&str> = Vec::new();
    for (at, word) in words.iter().enumerate() {
        let is_module = module_flag.is_some_and(|flag| at == flag || at == flag + 1);
        let is_plain = (at == 0 || is_module) && !word.contains(['=', ' ']);
        shown.push(if is_plain || Path::new(word).is_file() { word } else { "…" });
    }
    shown.dedup();
    shown.join(" ")
}

pub struct Program {
    child: Child,
    /// Both pipes have threads, so a program that does not read, or does not write, blocks nobody.
    input: Option<Sender<String>>,
    /// Each line as [`lines::read`] gives it.
    output: Receiver<Result<Result<String>>>,
}

impl Program {
    pub fn start(
        soundstage_episode::driver::Program { name, command }: &soundstage_episode::driver::Program,
    ) -> Result<Self> {
        let words = words(command)?;
        let (program, args) = words.split_first().context("--agent-cmd is empty")?;
        let program = match Path::new(command).is_file() {
            true => std::path::absolute(command)?,
            false => program.into(),
        };
        let mut child =
            (Command::new(program).args(args).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn())
                .with_context(|| format!("cannot start the agent's program `{name}`"))?;

        let (mut stdin, stdout) =
            child.stdin.take().zip(child.stdout.take()).context("the program has no pipes")?;
        let ((input, to_write), (heard, output)) = (channel::<String>(), sync_channel(0));
        thread::Builder::new()
            .spawn(move || to_write.iter().try_for_each(|line| writeln!(stdin, "{line}")))?;
        thread::Builder::new().spawn(move || {
            let mut stdout = BufReader::new(stdout);
            std::iter::from_fn(|| lines::read(&mut stdout).transpose())
                .try_for_each(|line| heard.send(line))
        })?;
        Ok(Self { child, input: Some(input), output })
    }

    pub fn tell(&self, line: String) {
        let _ = self.input.as_ref().map(|input| input.send(line));
    }

    /// See [`soundstage_episode::driver::Outside::converse`]. A program that ends with a failure is an `Err`.
    pub fn converse(&mut self, line: String, patience: f64) -> Result<Timed<Option<String>>> {
        self.tell(line);
        let began = Instant::now();
        let heard = self
            .output
            .recv_timeout(Duration::try_from_secs_f64(patience).unwrap_or(Duration::MAX));
        let seconds = began.elapsed().as_secs_f64();
        match heard {
            // The agent is told that a line could not be read as it is told of any other bad line.
            Ok(line) => Ok(Timed {
                value: Some(
                    line.context("the agent's program")?
                        .unwrap_or_else(|error| format!("({error:#})")),
                ),
                seconds,
            }),
            Err(RecvTimeoutError::Timeout) => {
                Ok(Timed { value: None, seconds: seconds.max(patience) })
            }
            Err(RecvTimeoutError::Disconnected) => match self.wait() {
                Some(status) if !status.success() => bail!("the agent's program failed ({status})"),
                _ => Ok(Timed { value: None, seconds }),
            },
        }
    }

    fn wait(&mut self) -> Option<std::process::ExitStatus> {
        let began = Instant::now();
        loop {
            match self.child.try_wait() {
                Ok(None) if began.elapsed() < GRACE => {
                    thread::sleep(Duration::from_millis(1) + began.elapsed() / 10)
                }
                ended => return ended.ok().flatten(),
            }
        }
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        self.input = None;
        if self.wait().is_none() {
            let _ = self.child.kill();
            let _ = self.child.wait();
        }
    }
}
