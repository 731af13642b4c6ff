// Generated from src/protocol. To update it, run:
// THINKD_UPDATE=1 cargo test --lib protocol::typescript

export interface Methods {
  "connect"(params: Connect): Hello;
  "sessions.list"(params: ListSessions): SessionList;
  "sessions.describe"(params: DescribeSession): SessionDetails;
  "sessions.patch"(params: PatchSession): PatchResult;
  "sessions.delete"(params: DeleteSession): Ack;
  "chat.send"(params: SendChat): SendResult;
  "agent"(params: RunAgent): SendResult;
  "chat.history"(params: GetHistory): HistoryPage;
  "chat.file"(params: GetFile): FileChunk;
  "chat.abort"(params: AbortChat): AbortResult;
  "chat.subscribe"(params: Subscribe): Subscribe;
  "commands.list"(params: ListCommands): CommandList;
  "agents.list"(params: ListAgents): AgentList;
  "agents.patch"(params: PatchAgent): DefaultsInfo;
  "models.list"(params: ListModels): ModelList;
  "models.learned"(params: GetLearnedFacts): LearnedFacts;
  "health"(params: GetHealth): DaemonHealth;
  "status"(params: GetStatus): DaemonStatus;
  "compare.plan"(params: PlanComparison): ComparisonPlan;
  "compare.run"(params: RunTrial): TrialResult;
  "usage.list"(params: ListUsage): UsageList;
  "usage.report"(params: GetUsageReport): UsageReport;
  "usage.calls"(params: ListCalls): CallList;
  "links"(params: GetLinks): Links;
  "pairing.list"(params: ListPairings): PairingList;
  "pairing.approve"(params: ApprovePairing): PairingRequestInfo;
  "pairing.deny"(params: DenyPairing): PairingRequestInfo;
  "pairing.revoke"(params: RevokePairing): Ack;
  "people.list"(params: ListPeople): PeopleList;
  "people.describe"(params: DescribePerson): PersonInfo;
  "people.block"(params: BlockPerson): PersonInfo;
  "people.unblock"(params: UnblockPerson): PersonInfo;
  "people.forget"(params: ForgetPerson): Forgotten;
  "groups.list"(params: ListGroups): GroupList;
  "groups.decide"(params: DecideGroup): GroupInfo;
  "approvals.list"(params: ListApprovals): ApprovalList;
  "approvals.decide"(params: DecideApproval): Ack;
  "approvals.standing"(params: ListStandingApprovals): StandingApprovalList;
  "approvals.revoke"(params: RevokeApproval): Ack;
  "cron.list"(params: ListJobs): JobPage;
  "cron.add"(params: AddJob): JobInfo;
  "cron.run"(params: RunJob): RunInfo;
  "cron.remove"(params: RemoveJob): JobInfo;
  "heartbeat.last"(params: GetHeartbeats): HeartbeatList;
  "heartbeat.run"(params: RunHeartbeat): RunInfo;
  "heartbeat.scratch"(params: Scratch): ScratchText;
  "sessions.export"(params: ExportSessions): ExportPage;
  "sessions.import"(params: ImportSessions): ImportPage;
  "store.compact"(params: CompactStore): CompactionState;
}

export type Events = { [E in GatewayEvent as E["event"]]: E["payload"] };

export type AbortChat = {
  sessionKey: string;
  runId?: string | null;
};

export type AbortResult = {
  ok: boolean;
  aborted: boolean;
};

export type Ack = {
  ok: boolean;
};

export type AddJob = {
  message: string;
  name?: string | null;
  at?: string | null;
  every?: string | null;
  cron?: string | null;
  tz?: string | null;
  model?: string | null;
  thinking?: string | null;
  agent?: string | null;
  target?: string | null;
  to?: string | null;
  accountId?: string | null;
};

export type AgentList = {
  agents: Array<DefaultsInfo>;
  groups: Array<DefaultsInfo>;
  models: Array<ChoiceInfo>;
  ignored: Array<IgnoredDefault>;
};

export type ApprovalInfo = {
  id: string;
  sessionKey: string;
  person: string;
  name: string;
  command: string;
  file?: string;
  host?: string;
  offersAlways: boolean;
  expiresAt: number;
};

export type ApprovalList = {
  approvals: Array<ApprovalInfo>;
};

export type ApprovePairing = {
  code: string;
};

export type BlockPerson = {
  person: string;
};

export type BotLinks = {
  channel: string;
  account: string;
  name?: string;
  ownerLink?: string;
  inviteLink?: string;
};

export type CallInfo = {
  at: number;
  agent: string;
  person: string;
  session: string;
  model: string;
  level: string;
  purpose: string;
  status: string;
  used: UsageAmounts;
};

export type CallList = {
  calls: Array<CallInfo>;
};

export type ChannelHealth = {
  channel: string;
  account: string;
  name?: string;
  state: ChannelState;
  problem?: string;
};

export type ChannelState = "starting" | "up" | "limited" | "stalled" | "failed" | "standby";

export type ChatMessage = {
  role: ChatRole;
  content: Array<ChatPart>;
  files?: Array<FileInfo>;
};

export type ChatPart = {
  type: "text";
  text: string;
} | {
  type: "thinking";
  text: string;
} | {
  type: "tool";
  text: string;
} | {
  type: "image";
  text: string;
} | {
  type: "notice";
  text: string;
};

export type ChatRole = "tool" | "user" | "assistant";

export type ChatStateEvent = ({
  runId: string;
  sessionKey: string;
  seq: number;
}) & ({
  state: "delta";
  deltaText: string;
  replace: boolean;
} | {
  state: "final";
  message: ChatMessage;
  notice: boolean;
} | {
  state: "aborted";
} | {
  state: "joined";
  intoRunId: string;
} | {
  state: "error";
  errorMessage: string;
});

export type ChoiceInfo = {
  id: string;
  label: string;
};

export type CommandList = {
  commands: Array<SlashCommand>;
};

export type CompactStore = {};

export type CompactionState = {
  finished: boolean;
};

export type ComparisonPlan = {
  model: string;
  levels: Array<string>;
  costUsd: number | null;
};

export type Connect = {
  minProtocol: number;
  maxProtocol: number;
  scopes?: Array<string>;
  auth?: ConnectAuth;
  locale?: string | null;
};

export type ConnectAuth = {
  token?: string | null;
};

export type CountsInfo = {
  sessions: number;
  values: number;
  seen: number;
};

export type DaemonHealth = {
  ok: boolean;
  store: StoreHealth;
  channels: Array<ChannelHealth>;
};

export type DaemonStatus = {
  ok: boolean;
  store: StoreHealth;
  channels: Array<ChannelHealth>;
  version: string;
  uptimeMs: number;
  agents: Array<string>;
  model?: string;
  sessions: number;
  running: number;
  clients: number;
  configProblem?: string;
  mcpProblems: Array<string>;
  providerProblems: Array<string>;
  ignoredDefaults: Array<string>;
};

export type DecideApproval = {
  id: string;
  allow: boolean;
  always?: boolean;
};

export type DecideGroup = {
  group: string;
  allow: boolean;
};

export type DefaultInfo = {
  value: unknown;
  source: string;
  runsAs?: string;
  warning?: string;
  choices?: Array<ChoiceInfo>;
};

export type DefaultsInfo = {
  id: string;
  name?: string;
  values: Record<string, DefaultInfo>;
};

export type DeleteSession = {
  key: string;
};

export type DenyPairing = {
  code: string;
};

export type DescribePerson = {
  person: string;
};

export type DescribeSession = {
  key: string;
};

export type ErrorCode = "INVALID_REQUEST" | "UNAUTHORIZED" | "RATE_LIMITED" | "FORBIDDEN" | "UNAVAILABLE";

export type ExportPage = {
  text?: string;
  counts?: CountsInfo;
  progress?: ExportProgress;
  losses?: Array<string>;
};

export type ExportProgress = {
  done: number;
  total: number;
};

export type ExportSessions = {
  start?: boolean;
};

export type Features = {
  methods: Array<string>;
  events: Array<string>;
};

export type FileChunk = {
  content: string;
  size: number;
  next?: number;
};

export type FileInfo = {
  id: string;
  name: string;
  mimeType: string;
  size: number;
  transcript?: string;
  caption?: string;
};

export type FileUpload = {
  name?: string;
  mimeType?: string | null;
  content: string;
};

export type ForgetPerson = {
  person: string;
};

export type Forgotten = {
  person: string;
  sessions: number;
  jobs: number;
  stays: string;
};

export type Frame = {
  type: "req";
  id: string;
  method: string;
  params: unknown;
} | {
  type: "res";
  id: string;
  ok: boolean;
  payload?: unknown;
  error?: GatewayError;
} | ({
  type: "event";
  seq: number;
}) & ({
  event: "connect.challenge";
  payload: {
    nonce: string;
    ts: number;
  };
} | {
  event: "tick";
  payload: {
    ts: number;
  };
} | {
  event: "chat";
  payload: ChatStateEvent;
} | {
  event: "agent";
  payload: RunUpdateEvent;
} | {
  event: "sessions.changed";
  payload: {
    sessionKey: string;
  };
} | {
  event: "config.changed";
  payload: {};
} | {
  event: "pairing.changed";
  payload: {};
} | {
  event: "approvals.changed";
  payload: {};
} | {
  event: "schedules.changed";
  payload: {};
});

export type GatewayError = {
  code: ErrorCode;
  message: string;
};

export type GatewayEvent = {
  event: "connect.challenge";
  payload: {
    nonce: string;
    ts: number;
  };
} | {
  event: "tick";
  payload: {
    ts: number;
  };
} | {
  event: "chat";
  payload: ChatStateEvent;
} | {
  event: "agent";
  payload: RunUpdateEvent;
} | {
  event: "sessions.changed";
  payload: {
    sessionKey: string;
  };
} | {
  event: "config.changed";
  payload: {};
} | {
  event: "pairing.changed";
  payload: {};
} | {
  event: "approvals.changed";
  payload: {};
} | {
  event: "schedules.changed";
  payload: {};
};

export type GetFile = {
  sessionKey: string;
  id: string;
  offset?: number | null;
};

export type GetHealth = {};

export type GetHeartbeats = {
  agent?: string | null;
};

export type GetHistory = {
  sessionKey: string;
  limit?: number | null;
  before?: number | null;
};

export type GetLearnedFacts = {};

export type GetLinks = {};

export type GetStatus = {};

export type GetUsageReport = {
  by?: UsageGrouping | null;
  days?: number | null;
};

export type GrantedAuth = {
  role: string;
  scopes: Array<OperatorScope>;
};

export type GroupInfo = {
  group: string;
  title: string;
  state: GroupState;
  since: number;
};

export type GroupList = {
  groups: Array<GroupInfo>;
};

export type GroupState = "waiting" | "allowed" | "denied";

export type HeartbeatInfo = {
  agent: string;
  every?: string;
  next?: number;
  last?: RunInfo;
};

export type HeartbeatList = {
  heartbeats: Array<HeartbeatInfo>;
};

export type Hello = {
  protocol: number;
  server: ServerInfo;
  features: Features;
  auth: GrantedAuth;
  policy: SocketPolicy;
};

export type HistoryMessage = {
  index: number;
  runId?: string;
  outcome?: RunOutcome;
  error?: string;
  role: ChatRole;
  content: Array<ChatPart>;
  files?: Array<FileInfo>;
};

export type HistoryPage = {
  sessionKey: string;
  messages: Array<HistoryMessage>;
  unanswered: Array<HistoryMessage>;
  thinkingLevel: string;
  hasMore: boolean;
  first: number;
  queue: Array<QueuedMessage>;
  progress?: RunProgress;
};

export type IgnoredDefault = {
  id: string;
  key: string;
  value: unknown;
  problem: string;
};

export type ImportPage = {
  imported?: ImportResult;
};

export type ImportResult = {
  added: CountsInfo;
  differing: number;
  differingKeys: Array<string>;
};

export type ImportSessions = {
  start?: boolean;
  data?: string;
  end?: boolean;
};

export type JobInfo = {
  id: string;
  name: string;
  agent: string;
  message: string;
  schedule: string;
  model?: string;
  thinking?: string;
  creator: string;
  creatorName: string;
  target: string;
  next?: number;
  runs: Array<RunInfo>;
};

export type JobPage = {
  total: number;
  cursor?: string;
  jobs: Array<JobInfo>;
};

export type LearnedFacts = {
  facts: unknown;
};

export type Links = {
  ownerCode?: string;
  bots: Array<BotLinks>;
};

export type ListAgents = {};

export type ListApprovals = {};

export type ListCalls = {};

export type ListCommands = {};

export type ListGroups = {};

export type ListJobs = {
  limit?: number | null;
  cursor?: string | null;
};

export type ListModels = {};

export type ListPairings = {};

export type ListPeople = {
  limit?: number | null;
  search?: string | null;
  cursor?: string | null;
};

export type ListSessions = {
  limit?: number | null;
  search?: string | null;
  cursor?: string | null;
};

export type ListStandingApprovals = {};

export type ListUsage = {};

export type ModelInfo = {
  key: string;
  provider: string;
  id: string;
  alias?: string;
  contextWindow: number;
  thinkingLevels: Array<ChoiceInfo>;
  fastTier: boolean;
};

export type ModelList = {
  models: Array<ModelInfo>;
};

export type ModelOptions = {
  modelProvider?: string;
  model?: string;
  thinkingLevels: Array<ChoiceInfo>;
  thinkingOptions: Array<string>;
  thinkingDefault: string;
  thinkingAuto: boolean;
  fastTier: boolean;
};

export type OperatorScope = "operator.read" | "operator.write" | "operator.admin";

export type OverrideValue = boolean | string;

export type PairedPerson = {
  person: string;
  name: string;
  account: string;
  owner: boolean;
};

export type PairingList = {
  requests: Array<PairingRequestInfo>;
  paired: Array<PairedPerson>;
};

export type PairingRequestInfo = {
  code: string;
  person: string;
  name: string;
  account: string;
  expiresAt: number;
};

export type PatchAgent = {
  agent?: string | null;
  group?: string | null;
} & Record<string, unknown>;

export type PatchResult = {
  ok: boolean;
  key: string;
  text: string;
  entry: SessionInfo;
  resolved: ResolvedModel;
};

export type PatchSession = {
  key: string;
  displayName?: string | null;
  model?: OverrideValue | null;
  thinkingLevel?: OverrideValue | null;
  within?: OverrideValue | null;
  fastMode?: OverrideValue | null;
  reasoningLevel?: OverrideValue | null;
  verboseLevel?: OverrideValue | null;
  traceLevel?: OverrideValue | null;
  responseUsage?: OverrideValue | null;
};

export type PeopleList = {
  total: number;
  cursor?: string;
  days: number;
  people: Array<PersonInfo>;
};

export type PersonAccess = "owner" | "listed" | "paired" | "open" | "groupsOnly" | "denied" | "blocked";

export type PersonInfo = {
  person: string;
  name: string;
  identity?: string;
  access: PersonAccess;
  reason: string;
  revocable: boolean;
  spent: UsageAmounts;
};

export type PlanComparison = {
  agentId?: string | null;
  model?: string | null;
  levels?: Array<string>;
  questionBytes?: number;
};

export type QueuedMessage = {
  runId: string;
  text: string;
  at: number;
  files?: Array<FileInfo>;
};

export type RemoveJob = {
  id: string;
};

export type ResolvedModel = {
  modelProvider?: string;
  model?: string;
  thinkingLevel: string;
  thinkingLevels: Array<ChoiceInfo>;
};

export type RevokeApproval = {
  id: string;
};

export type RevokePairing = {
  person: string;
};

export type RunAgent = SendChat;

export type RunDelta = {
  delta: string;
  replace: boolean;
};

export type RunHeartbeat = {
  agent?: string | null;
};

export type RunInfo = {
  id: string;
  at: number;
  status: RunStatus;
  detail: string;
  model?: string;
  level?: string;
  tokens: number;
};

export type RunJob = {
  id: string;
};

export type RunLifecycle = {
  phase: "start";
  message: string;
} | {
  phase: "end";
  aborted: boolean;
} | {
  phase: "error";
  error: string;
};

export type RunOutcome = "answered" | "failed" | "stopped" | "joined";

export type RunProgress = {
  runId: string;
  seq: number;
  reasoning: string;
  answer: string;
  updates: Array<RunUpdate>;
  files?: Array<FileInfo>;
};

export type RunStatus = "running" | "quiet" | "waiting" | "sent" | "repeated" | "unsent" | "skipped" | "missed" | "failed";

export type RunTrial = {
  agentId?: string | null;
  model?: string | null;
  level: string;
  question: string;
};

export type RunUpdate = {
  stream: "lifecycle";
  data: RunLifecycle;
} | {
  stream: "thinking";
  data: RunDelta;
} | {
  stream: "assistant";
  data: RunDelta;
} | {
  stream: "tool";
  data: {
    phase: ToolPhase;
    toolCallId: string;
    name: string;
    text: string;
    lasting: boolean;
    failed: boolean;
  };
} | {
  stream: "attachments";
  data: {
    files: Array<FileInfo>;
  };
} | {
  stream: "file";
  data: FileInfo;
} | {
  stream: "waiting";
  data: {
    text: string;
    delayMs: number;
  };
} | {
  stream: "replaces";
  data: {
    runId: string;
  };
} | {
  stream: "remark";
  data: {
    text: string;
  };
} | {
  stream: "notice";
  data: {
    text: string;
  };
};

export type RunUpdateEvent = ({
  runId: string;
  sessionKey: string;
  seq: number;
}) & ({
  stream: "lifecycle";
  data: RunLifecycle;
} | {
  stream: "thinking";
  data: RunDelta;
} | {
  stream: "assistant";
  data: RunDelta;
} | {
  stream: "tool";
  data: {
    phase: ToolPhase;
    toolCallId: string;
    name: string;
    text: string;
    lasting: boolean;
    failed: boolean;
  };
} | {
  stream: "attachments";
  data: {
    files: Array<FileInfo>;
  };
} | {
  stream: "file";
  data: FileInfo;
} | {
  stream: "waiting";
  data: {
    text: string;
    delayMs: number;
  };
} | {
  stream: "replaces";
  data: {
    runId: string;
  };
} | {
  stream: "remark";
  data: {
    text: string;
  };
} | {
  stream: "notice";
  data: {
    text: string;
  };
});

export type Scratch = {
  agent?: string | null;
  text?: string | null;
};

export type ScratchText = {
  text: string;
};

export type SendChat = {
  sessionKey?: string | null;
  agentId?: string | null;
  message?: string;
  idempotencyKey?: string | null;
  thinking?: string | null;
  model?: string | null;
  provider?: string | null;
  steer?: boolean;
  attachments?: Array<FileUpload> | null;
};

export type SendResult = {
  runId: string;
  sessionKey: string;
  status: SendStatus;
  text?: string;
};

export type SendStatus = "accepted" | "repeat" | "ok" | "aborted" | "joined";

export type ServerInfo = {
  version: string;
};

export type SessionDetails = {
  session: SessionInfo;
  choices: Record<string, Array<ChoiceInfo>>;
};

export type SessionInfo = {
  key: string;
  displayName?: string;
  kind: string;
  agentRemoved?: boolean;
  updatedAt: number;
  running: boolean;
  modelProvider?: string;
  model?: string;
  thinkingLevels: Array<ChoiceInfo>;
  thinkingOptions: Array<string>;
  thinkingDefault: string;
  thinkingAuto: boolean;
  fastTier: boolean;
  modelOverride?: OverrideValue;
  thinkingLevel?: OverrideValue;
  within?: OverrideValue;
  fastMode?: OverrideValue;
  reasoningLevel?: OverrideValue;
  verboseLevel?: OverrideValue;
  traceLevel?: OverrideValue;
  responseUsage?: OverrideValue;
  settings: Record<string, SettingInfo>;
};

export type SessionList = {
  count: number;
  total: number;
  cursor?: string;
  defaults: ModelOptions;
  sessions: Array<SessionInfo>;
};

export type SettingInfo = {
  value: string;
  source: string;
  capped?: boolean;
  stored?: string;
  inherited: string;
};

export type SlashCommand = {
  name: string;
  description: string;
  value?: string;
  setting?: string;
};

export type SocketPolicy = {
  maxPayload: number;
  tickIntervalMs: number;
};

export type StandingApprovalInfo = {
  id: string;
  tool: string;
  subject: string;
  createdAt: number;
};

export type StandingApprovalList = {
  approvals: Array<StandingApprovalInfo>;
};

export type StoreHealth = {
  kind: string;
  problem?: string;
  unreadable?: Array<string>;
};

export type Subscribe = {
  sessionKeys: Array<string>;
};

export type ToolPhase = "start" | "end";

export type TrialResult = {
  level: string;
  answer: string | null;
  error: string | null;
  used: UsageAmounts;
};

export type UnblockPerson = {
  person: string;
};

export type UsageAmounts = {
  calls: number;
  tokens: number;
  input: number;
  cacheRead: number;
  cacheWrite: number;
  thinking: number;
  answer: number;
  estimatedTokens: number;
  unpricedTokens: number;
  seconds: number;
  costUsd: number | null;
};

export type UsageGrouping = "person" | "model" | "level" | "agent" | "purpose" | "day";

export type UsageInfo = {
  day: string;
  level: string;
  tokens: number;
  costUsd: number | null;
};

export type UsageList = {
  usage: Array<UsageInfo>;
};

export type UsageReport = {
  by: UsageGrouping;
  since: string;
  pricesDate: string;
  rows: Array<UsageRow>;
  total: UsageAmounts;
};

export type UsageRow = {
  key: string;
  name: string;
  used: UsageAmounts;
};
