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
interface Summary extends Counts { pass_at_1: Estimate | null; pass_at_k: number | null; pass_at_k_upper: number | null; pass_hat_k: number | null; pass_hat_k_upper: number | null; scenarios: number; steps: number; tokens: { total: Tokens } | null; cost: { total: number } | null }
interface RunEpisode { key: string; scenario: string; run: number; capability: string | null; phase: string; verdict: Verdict | null; reasons: string[]; steps: number | null; tokens: number | null; traced: boolean }
interface Reason { reason: string; episodes: number; example: string }
interface RunBrief { folder: string; kind: string; agent: string; model: string | null; soft: Soft; overall: Summary; society?: Society | null; modified: number; error?: string }
interface Run extends RunBrief {
  stamp: string;
  k: number;
  by_phase: (Summary & { phase: string; capability: string | null })[];
  by_capability: Run["by_phase"];
  failures: Reason[];
  errors: Reason[];
  settling: { advice: string; command: string }[];
  episodes: RunEpisode[];
  findings: Findings;
}
interface Comparison { scenarios: number; unpaired: number; unscored: number; difference: (Estimate & { lower: number }) | null; p_value: number | null; won: string[]; lost: string[]; open: string[] }
interface Findings { paired?: Comparison | null; variants?: Variant[]; plots?: { name: string; svg: string }[] }

interface Difference { mean: number; lower: number; upper: number; interval: [number, number] | null }
interface Mean { mean: number | null; upper: number | null; interval: [number, number] | null; over: string; n: number; unscored: number; scored_mean: number; difference: Difference | null }
interface Trial { repeat: number; seed: number; verdict: Verdict | null; reasons: string[]; summary: string }
interface Variant { label: string; experiment: string; scenario: string; soft: Soft; counts: Counts; pass_rate: Estimate | null; figures: Record<string, Mean>; trials: Trial[] }

interface Society { finished: boolean; verdict: Verdict | null; reasons: string[]; seed: number; from: { run: string; step: number | null } | null; agents: number; steps: number; time: number; errors: { count: number; first: { step: number; agent: number; message: string }[] }; model_calls: number; tokens: Tokens }
interface Resident { agent: { name: string; agent_class: string; profile: Json; state: Json }; history: Record<"calls" | "acts" | "thoughts" | "state", JsonObject[]> }
