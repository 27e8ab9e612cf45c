// What the server sends. Times are Unix seconds in the world.

type Json = null | boolean | number | string | Json[] | JsonObject;
type JsonObject = { [key: string]: Json };
type Child = Node | string | number | null | undefined | false | Child[];
type Verdict = "pass" | "fail" | "undecided" | "error";
type Caller = "agent" | "user" | "env";

/** A page draws into `root`, and stops all that it does once `signal` is aborted. */
type Page = (root: HTMLElement, params: URLSearchParams, signal: AbortSignal) => Promise<void>;

interface Schema {
  type?: string | string[];
  description?: string;
  default?: Json;
  enum?: Json[];
  const?: Json;
  oneOf?: Schema[];
  anyOf?: Schema[];
  items?: Schema;
  properties?: Record<string, Schema>;
  required?: string[];
  $ref?: string;
  $defs?: Record<string, Schema>;
}

interface Player { agent: string | null; model: string | null; provider: string | null; plays_user?: boolean }
interface Component { id: string; group: string; summary: string; tags: string[]; config: Schema | null; pack: string; built_in: boolean; is_checked: boolean; interfaces?: string[] }
interface Pack { path: string; name?: string | null; status: string; error: string | null; version?: string | null; components: string[]; replaces?: string[]; copy_of?: string | null }
interface Library { components: Component[]; packs: Pack[]; player: Player; revision: string }
interface Finding { severity: "warning" | "error"; check: string; event: string | null; message: string; cure: string }

interface Tool { name: string; description: string; parameters: Schema; callers: string[]; role: string | null }
interface App { name: string; summary: string; tools: Tool[]; offered: Pick<Tool, "name" | "description" | "parameters">[] }
interface About {
  scenario: string;
  seed: string;
  takes_seed: boolean;
  start: number;
  duration: number | null;
  turns: number;
  judged_by_oracle: boolean;
  judged_by_state: boolean;
  is_conversation: boolean;
  /** The config of its user, if it has one. */
  persona: (JsonObject & { goals?: string[]; facts?: { text: string }[]; character?: string; prompt?: string | null }) | null;
  instructions: string | null;
  apps: App[];
}

interface Tokens { input_tokens: number; output_tokens: number }
interface Moment { time: number; changed: number[] }
interface CallStep extends Moment { kind: "call"; who: string; app: string; tool: string; args: JsonObject; result: string | null; error: string | null; write: boolean; role: string | null; event: string | null; told: string[]; cause: number | null }
interface ThoughtStep extends Moment { kind: "thought"; text: string; reasoning: string; tokens: Tokens | null; seconds: number | null; by: "agent" | "expert" | "user" }
type Step = CallStep | ThoughtStep | (Moment & ({ kind: "start" | "unread" } | { kind: "wait"; seconds: number } | { kind: "notice"; app: string; text: string } | { kind: "note"; text: string }));

interface Outcome { verdict: Verdict; criteria: { name: string; verdict: Verdict; reasons: string[] }[]; reasons: string[]; ended: { time: number; cause: string } | null; calls: number; tokens: Tokens | null; warnings: string[] }
interface Status {
  id: string;
  name: string;
  player: Player;
  mode: "play" | "review" | "revisit";
  open: boolean;
  parent: [string, number] | null;
  run: string | null;
  file: { path: string; digest: string; is_checked: boolean } | null;
  phase: "catching_up" | "ready" | "thinking" | "judging" | "over";
  queued: number;
  playing: boolean;
  speed: number | null;
  time: number;
  due: number | null;
  outcome: Outcome | null;
  users_turn: boolean;
  played: boolean;
  late: CallOrder[];
  unkept: string | null;
  length: number;
  steps: Step[];
}
interface Kept { id: string; name: string; player?: Player; verdict?: Verdict }
type CallOrder = { do: "call"; caller: Caller; tool: string; args: JsonObject };
type Order = { do: "play" | "pause" | "step" | "finish" } | { do: "speed"; speed: number | null } | { do: "wait"; seconds: number | null } | CallOrder;

interface Item { id: string; title: string; from: string; text: string; time: number | null; end: number | null; unread: boolean; own: boolean; fields: Record<string, string> }
interface View { layout: string; groups: { id: string; title: string; items: Item[] }[] }
interface Contents { view?: View; state?: Json }
type Mark = "new" | "changed" | "removed" | null;
/** `mark` is against the start, and `fresh` says that it is part of the latest change. */
interface MarkedItem extends Item { mark: Mark; fresh: boolean; was: Item | undefined }
interface MarkedGroup { id: string; title: string; items: MarkedItem[]; mark: Mark; fresh: boolean }

interface GraphNode { id: string; after: string[]; kind: string; app: string | null; tool: string | null; args: JsonObject | null; delay: number | null; at: number | null; state: string; step: number | null }
interface Graph { nodes: GraphNode[]; total: number }

interface JudgeAnswer { model: string; accepted: boolean; replies: string[] }
interface Argument { name: string; expected: Json; actual: Json; likeness: "same" | "reworded" | "different" }
interface Pair { fit: string; event: string | null; oracle: [app: string, tool: string] | null; agent: Pair["oracle"]; step: number | null; arguments: Argument[]; misplaced: string | null; judge: JudgeAnswer | null }
/** A side that has nothing there is empty. */
interface StateDifference { path: string; expected: Json[]; found: Json[] }
interface Alignment { rows: Pair[]; total: number; contents: (JudgeAnswer & { requirement: string })[]; state?: { rows: StateDifference[]; total: number } | null; ares_verdict?: Verdict | null }

/** `value` if every unscored episode fails and `upper` if they all pass, with an interval for both. */
interface Estimate { value: number; upper: number; low: number; high: number }
type Soft = "accept" | "reject" | null;
interface Counts { planned: number; pass: number; fail: number; undecided: number; error: number; not_run: number; unscored: number }
/** `shown` has each figure in the terminal's words. */
interface Summary extends Counts { pass_at_1: Estimate | null; has_tokens: boolean; shown: Record<"rate" | "interval" | "pass_at_k" | "pass_hat_k" | "verdicts" | "tokens_in" | "tokens_out" | "cost", string> }
interface Group extends Summary { name: string }
interface RunEpisode { key: string; scenario: string; seed: string | null; run: number; capability: string | null; phase: string; pack: string | null; tags: string[]; verdict: Verdict | null; reasons: string[]; kinds: string[]; criteria: Record<string, Verdict>; limit: string | null; steps: number | null; traced: boolean; summary?: string }
interface Reason { reason: string; episodes: number }
/** It has one of these. A table's first row is its header. */
interface Block { heading?: string; lines?: string[]; table?: string[][] }
/** Runs of one `family` can be compared. */
interface RunBrief { folder: string; kind: string; family: "bench" | "experiment" | "society"; agent: string; model: string | null; soft: Soft; state: "running" | "stopped" | "ended"; shard: string | null; only_failed: object | null; overall: Summary; society?: Society | null; started: number | null; modified: number; error?: string }
interface Run extends RunBrief {
  stamp: string;
  /** It then has nothing else. */
  gone?: true;
  k: number;
  extent: string;
  notices: string[];
  doubt: string | null;
  notes: string[];
  settling: { advice: string; command: string }[];
  breakdowns?: { by: string; groups: Group[] }[];
  failures: Reason[];
  errors: Reason[];
  episodes: RunEpisode[];
  statistics?: Block;
  findings?: Findings;
}
interface Paired { first: string; second: string; difference: string; certainty: string; basis: string; notes: string[] }
interface Change { direction: "worse" | "better" | "open"; scenario: string; seed: string | null; phase: string | null; groups: [by: string, name: string][]; keys: [string[], string[]] }
interface Comparison { shown: Paired | null; groups: { by: string; name: string; shown: Paired; worse: number; better: number }[]; changes: Change[] }
interface Findings { paired?: Comparison; variants?: Variant[]; compared?: [Block, Block] | null; plots?: { name: string; svg: string; narrow: string }[] }

interface Mean { cells: [over: string, mean: string, interval: string, difference: string, interval: string]; gaps: string | null; is_clear: boolean }
interface Variant { label: string; soft: Soft; counts: Counts; verdicts: string; rate: [rate: string, interval: string] | null; figures: Record<string, Mean>; trials: { key: string; seed: string; summary: string }[] }

interface Society { finished: boolean; verdict: Verdict | null; reasons: string[]; seed: number; from: { run: string; step: number | null } | null; agents: number; steps: number; time: number; errors: { count: number; first: { step: number; agent: number; message: string }[] }; model_calls: number; tokens: Tokens; artifacts: string[] }
interface Agent { agent_id: number; name: string; agent_class: string; profile: Json; state: Json }
interface Turn { step: number; question: string | null; is_unordered: boolean; rows: [table: string, cells: JsonObject][] }
interface Resident { agent: Agent; turns: Turn[] }
interface Answer { raw_text: string | null; parsed_value: Json; reason: string | null; parse_success: boolean; parse_error: string | null }
interface Questionnaire { questions: { id: string; prompt: string; choices: string[] }[]; responses: { agent_id: number; agent_name: string; answers: Answer[] }[] }
