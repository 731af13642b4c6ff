// The part of docs/gateway.md that the page uses.

export type Scope = "operator.read" | "operator.write" | "operator.admin";

export type Frame =
  | { type: "res"; id: string; ok: true; payload: never }
  | { type: "res"; id: string; ok: false; error: { code: string; message: string } }
  | { type: "event"; event: string; payload: unknown };

export interface Hello {
  auth: { scopes: Scope[] };
  policy: { maxPayload: number; tickIntervalMs: number };
}

export type Setting = "model" | "think" | "fast" | "reasoning" | "verbose" | "trace" | "usage";
export type Choice = { id: string; label: string };
export type Choices = Record<Setting, Choice[]>;

export interface Row {
  key: string;
  updatedAt: number;
  running: boolean;
  thinkingLevels: Choice[];
  thinkingAuto: boolean;
  fastTier: boolean;
  settings: Record<Setting, { value: string; stored?: string; inherited: string }>;
}

export interface Message {
  role: "user" | "assistant" | "tool";
  content: { type: "text" | "thinking" | "tool" | "image"; text: string }[];
}

export type Progress = { runId: string; seq: number; reasoning: string; answer: string };

export interface History {
  messages: (Message & { index: number })[];
  hasMore: boolean;
  first: number;
  queue: { runId: string; text: string }[];
  progress?: Progress;
}

export type Command = { name: string; description: string; value?: string; setting?: Setting };
export type DayUsage = { day: string; level: string; tokens: number };
export type Approval = {
  id: string;
  sessionKey: string;
  person: string;
  command: string;
  expiresAt: number;
};
export type Person = { person: string; name: string; account: string };

export interface Channel {
  channel: string;
  account: string;
  name?: string;
  state: "starting" | "up" | "limited" | "stalled" | "failed" | "standby";
  problem?: string;
}

export interface Status {
  ok: boolean;
  store: { kind: string; problem?: string };
  channels: Channel[];
  version: string;
  uptimeMs: number;
  model?: string;
  sessions: number;
  running: number;
}

export interface Run {
  at: number;
  status: "running" | "quiet" | "sent" | "repeated" | "unsent" | "skipped" | "missed" | "failed";
  detail: string;
  level?: string;
  tokens: number;
}

export type Heartbeat = { agent: string; every?: string; next?: number; last?: Run };
export type Job = Record<"id" | "name" | "schedule" | "target", string> & {
  next?: number;
  runs: Run[];
};

export interface Methods {
  "sessions.list"(params: { limit: number; search?: string; cursor?: string }): {
    total: number;
    cursor?: string;
    sessions: Row[];
  };
  "sessions.describe"(params: { key: string }): { session: Row; choices: Choices };
  "sessions.patch"(params: { key: string; [field: string]: string | null }): { entry: Row };
  "chat.send"(params: { sessionKey: string; message: string; idempotencyKey: string }): {
    runId: string;
    status: "accepted" | "repeat" | "ok";
  };
  "chat.history"(params: { sessionKey: string; limit: number; before?: number }): History;
  "chat.abort"(params: { sessionKey: string }): unknown;
  "chat.subscribe"(params: { sessionKeys: string[] }): unknown;
  "commands.list"(params: {}): { commands: Command[] };
  status(params: {}): Status;
  "usage.list"(params: {}): { usage: DayUsage[] };
  "pairing.list"(params: {}): {
    requests: (Person & { code: string; expiresAt: number })[];
    paired: (Person & { owner: boolean })[];
  };
  "pairing.approve"(params: { code: string }): unknown;
  "pairing.revoke"(params: { person: string }): unknown;
  "heartbeat.last"(params: {}): { heartbeats: Heartbeat[] };
  "heartbeat.run"(params: { agent: string }): Run;
  "cron.list"(params: { limit: number }): { total: number; jobs: Job[] };
  "cron.run"(params: { id: string }): Run;
  "cron.remove"(params: { id: string }): unknown;
  "approvals.list"(params: {}): { approvals: Approval[] };
  "approvals.decide"(params: { id: string; allow: boolean }): { ok: boolean };
}

type OfRun = { runId: string; sessionKey: string; seq: number };

export type ChatEvent = OfRun &
  (
    | { state: "delta" }
    | { state: "final"; message: Message; notice: boolean }
    | { state: "aborted" }
    | { state: "error"; errorMessage: string }
  );

export type ToolData = {
  phase: "start" | "end";
  toolCallId: string;
  text: string;
  lasting: boolean;
};

export type AgentEvent = OfRun &
  (
    | {
        stream: "lifecycle";
        data: { phase: "start"; message: string } | { phase: "end" | "error" };
      }
    | { stream: "thinking" | "assistant"; data: { delta: string; replace: boolean } }
    | { stream: "tool"; data: ToolData }
    | { stream: "remark" | "notice"; data: { text: string } }
  );

export interface Events {
  chat: ChatEvent;
  agent: AgentEvent;
  "sessions.changed": { sessionKey: string };
  "config.changed": unknown;
  "pairing.changed": unknown;
  "approvals.changed": unknown;
  "schedules.changed": unknown;
}
