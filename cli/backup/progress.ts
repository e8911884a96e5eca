/** How often a line is printed where it cannot be rewritten, as in a log. */
const LOG_INTERVAL_MS = 5000;

/** Shows on stderr how far a command has come. */
export interface Progress {
  /** Begins a stage of the work. */
  begin(stage: string): void;
  update(detail: string): void;
  end(): void;
}

export function showProgress(): Progress {
  const { isTTY } = process.stderr;
  let [stage, printedAt] = ["", 0];

  function print(line: string): void {
    printedAt = Date.now();
    process.stderr.write(isTTY ? `\r\x1b[K${line}` : `${line}\n`);
  }

  return {
    begin(next) {
      stage = next;
      print(stage);
    },
    update(detail) {
      if (isTTY || Date.now() - printedAt >= LOG_INTERVAL_MS) print(`${stage}: ${detail}`);
    },
    end() {
      if (isTTY) print("");
    },
  };
}

export function formatSize(bytes: number): string {
  return bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} KB` : `${(bytes / 1e6).toFixed(1)} MB`;
}

export function formatShare(done: number, total: number): string {
  return `${Math.floor((100 * done) / Math.max(total, done))}%`;
}
