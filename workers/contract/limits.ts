const KB = 1024;
const MB = 1024 * KB;

export const LIMITS = {
  bodyBytes: MB,
  turnBodyBytes: 10 * MB,
  jsonDepth: 64,
  messageCharacters: 100_000,
  instructionCharacters: 50_000,
  attachmentsPerMessage: 20,
  /** The pages of all the PDFs of one message. */
  pdfPagesPerMessage: 1000,
  pageItems: 100,
  toolsPerServer: 500,
  toolListBytes: 1.5 * MB,
  toolListPages: 64,
  /** A server's tools, prompts and resource templates together. They share one D1 row, which has 2 MB at most. */
  definitionBytes: 1.625 * MB,
  appsPerServer: 30,
  appBytes: 5 * MB,
  appBytesPerServer: 10 * MB,
  /** An app's URI, `csp` and other `_meta`, which are in the revision's row. */
  appSettingsBytes: 4 * KB,
  resultBytes: 8 * MB,
  /** A larger result is shortened in its event and its record, and kept whole as a file. */
  inlineResultBytes: 256 * KB,
  /** Once a turn's records hold this much of results, smaller ones are shortened too. */
  inlineResultBytesPerTurn: 4 * MB,
  resultCharactersForModel: 32_000,
  /** This limit keeps the record of one model answer small enough for a D1 row. */
  answerCharacters: 300_000,
  /** The base64 characters of the largest image that a model is sent. This is the strictest provider's limit. */
  imageCharactersForModel: 5 * MB,
  stepsPerTurn: 20,
  parallelCalls: 5,
  callMs: 10 * 60_000,
  samplingsPerTurn: 10,
  samplingMessages: 200,
  /** The JSON of one sampling request, with its images in base64. */
  samplingCharacters: 1_000_000,
  logLinesPerCall: 200,
  logLineCharacters: 2000,
  logCharactersPerCall: 32_000,
  serversPerToolbox: 50,
  toolboxesPerOwner: 50,
  tokensPerUser: 100,
  tokensPerTeam: 100,
  clientsPerUser: 500,
  teams: 5000,
  unusedInvitations: 5000,
  /** Past these three, the oldest gives way. */
  sessionsPerUser: 500,
  linksPerUser: 1000,
  notificationsPerUser: 1000,
  /** How long a gateway call waits for a decision, and how long the decision then holds. */
  approvalMs: 15 * 60_000,
  /** These three count the calls that wait: of one token or client, of all of a holder's, and their arguments as JSON. */
  approvalsPerClient: 25,
  approvalsPerOwner: 100,
  approvalCharactersPerOwner: 4 * MB,
  teamsPerServer: 200,
  webhooks: 20,
  casesPerServer: 100,
  /** The cases of a file. This is more than a server's saved cases and starter prompts together. */
  casesPerRun: 200,
  casePromptCharacters: 4000,
  modelsPerComparison: 4,
  sharesPerUser: 500,
  modelsPerRun: 4,
  repeatsPerRun: 10,
  trialsPerRun: 600,
  catalogSources: 20,
  /** The entries and the pages of one source's list. */
  sourceEntries: 200_000,
  sourcePages: 10_000,
} as const;

/** The most headers, and the most query parameters, that a server can take a key in. */
export const MAX_KEY_FIELDS = 10;

/** A name that a key's value can be given under: a legal header name, or a query parameter such as `config[key]`. */
export const KEY_NAME = /^[!#$%&'*+.^_`|~0-9A-Za-z[\]-]{1,100}$/;

/** The revisions of MCP that a server can be pinned to, newest first. */
export const PROTOCOL_VERSIONS = ["2026-07-28", "2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"] as const;
