/** The daemon's refusals. Callers branch on `kind` or `code`, which are stable. */

export type WireError = { code: number; message: string; data: { kind: string; hint: string } };

export class MinerError extends Error {
  readonly code: number;
  readonly kind: string;
  readonly data: WireError["data"];

  /** Pi shows only the message, so the hint is part of it. */
  constructor({ code, message, data }: WireError) {
    super(`${message}\n${data.hint}`);
    this.code = code;
    this.kind = data.kind;
    this.data = data;
  }
}
