//! An agent that is another program, started anew for each episode.

use std::io::{BufReader, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel, sync_channel};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use soundstage_episode::{Timed, Turn, lines};
use soundstage_formats::wait_or_kill;

/// How long a program has to end by itself, once its input or its output has.
const GRACE: Duration = Duration::from_secs(2);
/// With no limit on thinking time, a program that is silent for so many seconds has hung.
const LONGEST_SILENCE: f64 = 1860.0;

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
    output: Receiver<Result<String>>,
}

impl Program {
    pub fn start(
        soundstage_episode::Program { name, command }: &soundstage_episode::Program,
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

    /// Shows it a turn, and waits for its line. A program that ends with a failure is an `Err`.
    pub fn converse(&mut self, turn: &Turn) -> Result<Timed<Option<String>>> {
        self.tell(lines::show(turn.offer.as_ref(), &turn.observation).to_string());
        if turn.observation.done {
            return Ok(Timed { value: None, seconds: 0.0 });
        }
        let (began, limit) = (Instant::now(), turn.seconds_left.unwrap_or(LONGEST_SILENCE));
        let heard =
            self.output.recv_timeout(Duration::try_from_secs_f64(limit).unwrap_or(Duration::MAX));
        let seconds = began.elapsed().as_secs_f64();
        match heard {
            Ok(line) => Ok(Timed { value: Some(line.context("the agent's program")?), seconds }),
            Err(RecvTimeoutError::Timeout) if turn.seconds_left.is_none() => {
                bail!("the agent's program was silent for {limit} s; mend it, or give --max-time")
            }
            Err(RecvTimeoutError::Timeout) => {
                Ok(Timed { value: None, seconds: seconds.max(limit) })
            }
            Err(RecvTimeoutError::Disconnected) => match wait_or_kill(&mut self.child, GRACE)? {
                Some(status) if !status.success() => bail!("the agent's program failed ({status})"),
                _ => Ok(Timed { value: None, seconds }),
            },
        }
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        self.input = None;
        let _ = wait_or_kill(&mut self.child, GRACE);
    }
}
