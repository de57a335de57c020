import { readFileSync, writeFileSync } from 'node:fs'
import { replaceFile } from './disk.ts'

/** Saving costs about as much as redoing one file in this many. */
const WORTH_SAVING = 50

export const isWorthSaving = (redone: number, total: number) => redone * WORTH_SAVING > total

/** A stat cache that outlives the process. Every use checks it against the disk, so an old copy is only slower. */
export class Saved<Value> {
  readonly value: Value
  readonly #path: string
  #unsaved = 0

  constructor(path: string, empty: Value) {
    this.#path = path
    try {
      this.value = JSON.parse(readFileSync(path, 'utf8')) as Value
    } catch {
      this.value = empty
    }
  }

  /** Notes that `redone` of `total` files were out of date. `toSave` gives the value in its smallest form. */
  update(redone: number, total: number, toSave: () => Value): void {
    this.#unsaved += redone
    if (!isWorthSaving(this.#unsaved, total)) return
    this.#unsaved = 0
    try {
      replaceFile(this.#path, (draft) => writeFileSync(draft, JSON.stringify(toSave())))
    } catch {
      // A reader may have no right to write here: `longloop status` in the agent's shell, for one.
    }
  }
}
