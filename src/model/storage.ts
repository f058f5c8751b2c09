import type * as z from "zod/mini";

/** The shape of VS Code's `Memento`. */
export interface Storage {
  get(key: string): unknown;
  update(key: string, value: unknown): PromiseLike<void>;
}

/** The shape of VS Code's `SecretStorage`. */
export interface Secrets {
  get(key: string): PromiseLike<string | undefined>;
  store(key: string, value: string): PromiseLike<void>;
}

/**
 * A versioned table under one storage key. Rows are validated one by one, so that a damaged row costs
 * only itself, and a row that cannot be read is kept for the release that can.
 */
export class StoredTable<Row> {
  private readonly rows: Map<string, unknown>;
  private readonly parsed = new Map<string, Row | undefined>();
  private timer?: ReturnType<typeof setTimeout>;

  constructor(
    private readonly storage: Storage,
    private readonly key: string,
    private readonly schema: z.ZodMiniType<Row>,
    /** Past this many rows, the ones written longest ago are dropped. */
    private readonly limit = Infinity,
  ) {
    const { version, rows } = (storage.get(key) ?? {}) as Record<string, unknown>;
    this.rows = new Map(
      version === 1 && typeof rows === "object" ? Object.entries(rows ?? {}) : [],
    );
  }

  ids(): string[] {
    return [...this.rows.keys()];
  }

  get(id: string): Row | undefined {
    if (!this.rows.has(id)) return undefined;
    if (!this.parsed.has(id)) this.parsed.set(id, this.schema.safeParse(this.rows.get(id)).data);
    return this.parsed.get(id);
  }

  /** `delay` gathers the writes of that many milliseconds into one. */
  set(id: string, row: Row | undefined, delay = 0): void {
    this.parsed.delete(id);
    if (!this.rows.delete(id) && row === undefined) return;
    if (row !== undefined) this.rows.set(id, row);
    for (const oldest of this.rows.keys()) {
      if (this.rows.size <= this.limit) break;
      this.rows.delete(oldest);
      this.parsed.delete(oldest);
    }
    if (delay === 0) this.write();
    else this.timer ??= setTimeout(() => this.write(), delay);
  }

  private write(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    void this.storage.update(this.key, { version: 1, rows: Object.fromEntries(this.rows) });
  }
}
