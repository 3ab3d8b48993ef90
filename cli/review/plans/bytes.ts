const WINDOW_BYTES = 4 * 2 ** 20;

/** Input of which only a window is in memory at a time. */
export class Bytes {
  private window: Buffer = Buffer.alloc(0);
  private offset = 0;

  constructor(
    readonly length: number,
    private readonly read: (start: number, end: number) => Buffer,
    private readonly windowBytes = WINDOW_BYTES,
  ) {}

  static of(buffer: Buffer, windowBytes?: number): Bytes {
    return new Bytes(buffer.length, (start, end) => buffer.subarray(start, end), windowBytes);
  }

  /** The bytes from `start`: at least up to `end`, unless the input ends first. */
  from(start: number, end = start + 1): Buffer {
    if (start < this.offset || end > this.offset + this.window.length) {
      this.offset = Math.min(start, this.length);
      this.window = this.read(this.offset, Math.min(this.length, Math.max(end, start + this.windowBytes)));
    }
    return this.window.subarray(start - this.offset);
  }

  at(position: number): number | undefined {
    return this.window[position - this.offset] ?? this.from(position)[0];
  }

  text(start: number, end: number, encoding: BufferEncoding = "utf8"): string {
    return this.from(start, end).toString(encoding, 0, end - start);
  }
}
