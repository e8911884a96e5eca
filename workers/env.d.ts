/** The bindings declared in wrangler.toml. Settings arrive on the same object, and are read through `settingsOf`. */
interface Env {
  AI: Ai;
  ASSETS: Fetcher;
  DB: D1Database;
  KV: KVNamespace;
  VERSION: WorkerVersionMetadata;
  OAUTH_KV: KVNamespace;
  LEDGER: DurableObjectNamespace<import("./accounts/spending/ledger.ts").LedgerObject>;
  GATEWAY: DurableObjectNamespace<import("./gateway/gateway-object.ts").GatewayObject>;
  DIALOGUE: DurableObjectNamespace<import("./host/object/dialogue-object.ts").DialogueObject>;
  GRANT: DurableObjectNamespace<import("./bindings/credentials/credential-object.ts").CredentialObject>;
  TESTER: DurableObjectNamespace<import("./evals/tester-object.ts").TesterObject>;
  WEBHOOK: DurableObjectNamespace<import("./activity/webhooks/webhook-object.ts").WebhookObject>;
  LINK: DurableObjectNamespace<import("./link/relay.ts").RelayObject>;

  SIGN_IN_RATE: RateLimit;
  INSPECTION_RATE: RateLimit;
  COMPLETION_RATE: RateLimit;
  TURN_RATE: RateLimit;
  WRITE_RATE: RateLimit;
  APP_RATE: RateLimit;
  GATEWAY_TOKEN_RATE: RateLimit;
  GATEWAY_HOLDER_RATE: RateLimit;

  /** This is not in wrangler.toml. `madang serve` adds it. */
  LOCAL_START?: true;
}
