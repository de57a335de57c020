/** Kept beyond the limit until the end, so that a secret which the cut would halve is still seen whole. */
const MARGIN = 16 * 1024

/** The end of a stream of any length. */
export class Tail {
  readonly #limit: number
  #chunks: string[] = []
  #length = 0
  #bytes = 0

  constructor(limit: number) {
    this.#limit = limit
  }

  add(text: string): void {
    this.#chunks.push(text)
    this.#length += text.length
    this.#bytes += Buffer.byteLength(text)
    if (this.#length < 2 * (this.#limit + MARGIN)) return
    let dropped = 0
    for (const { length } of this.#chunks) {
      if (this.#length - length < this.#limit + MARGIN) break
      this.#length -= length
      dropped++
    }
    this.#chunks.splice(0, dropped)
  }

  read(mask: (text: string) => string): string {
    const text = mask(this.#chunks.join(''))
    if (this.#bytes <= this.#limit) return text
    const end = Buffer.from(text).subarray(-this.#limit)
    return end.subarray(end.findIndex((byte) => (byte & 0xc0) !== 0x80)).toString()
  }
}
