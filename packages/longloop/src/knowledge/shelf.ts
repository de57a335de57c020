import { readdirSync, rmdirSync, rmSync } from 'node:fs'
import { dirname } from 'node:path'
import { failureOf, hasErrno, LongLoopError } from '../util/index.ts'
import { changedMeanwhile, locate, readText, type TextFile, writeText } from './files.ts'
import { moveBefore } from './order.ts'

/** How one kind of Markdown file is laid out and read. */
export interface ShelfLayout {
  folder: string
  /** What follows a name to make its path in the folder. */
  suffix: string
  validName: RegExp
  nameRule: string
  /** One line about `text`. Throws where the text is of no use to its reader. */
  summarize(text: string): string
}

export interface ShelfItem {
  name: string
  summary: string
  /** Absent where the file cannot be read. */
  revision?: string
  problem?: string
}

interface ItemRef {
  name: string
  revision: string
}

const byName = new Intl.Collator('en', { numeric: true }).compare

/** A folder of named Markdown files, in the order that its `.order` file gives, and then by name. */
export class Shelf {
  readonly #layout: ShelfLayout
  readonly #orderPath: string

  constructor(layout: ShelfLayout) {
    this.#layout = layout
    this.#orderPath = `${layout.folder}/.order`
  }

  pathOf(name: string): string {
    const { folder, suffix, validName, nameRule } = this.#layout
    if (!validName.test(name))
      throw new LongLoopError('bad-input', `"${name}" cannot be a name: ${nameRule}.`)
    return `${folder}/${name}${suffix}`
  }

  /** Reads each file only when it is asked for, so that a caller can stop early. */
  *items(workspace: string): Generator<ShelfItem> {
    for (const name of this.#names(workspace)) {
      let file: TextFile | undefined
      try {
        file = readText(workspace, this.pathOf(name))
        if (file) yield { name, revision: file.revision, summary: this.#layout.summarize(file.text) }
      } catch (error) {
        yield { name, revision: file?.revision, summary: '', problem: failureOf(error).message }
      }
    }
  }

  read(workspace: string, name: string): { text: string; revision: string } {
    const file = readText(workspace, this.pathOf(name))
    if (!file) throw new LongLoopError('not-found', `${this.pathOf(name)} does not exist.`)
    return { text: file.text, revision: file.revision }
  }

  /** Never overwrites. Returns the path in the workspace. */
  create(workspace: string, name: string, text: string): string {
    const path = this.pathOf(name)
    this.#layout.summarize(text)
    writeText(workspace, path, text)
    return path
  }

  edit(workspace: string, target: ItemRef, text: string): void {
    this.#layout.summarize(text)
    writeText(workspace, this.pathOf(target.name), text, this.#unchanged(workspace, target))
  }

  /** Removes the one file, and a folder of its own only if nothing else is in it. */
  remove(workspace: string, target: ItemRef): void {
    this.#unchanged(workspace, target)
    const file = locate(workspace, this.pathOf(target.name))
    rmSync(file)
    try {
      if (this.#layout.suffix.startsWith('/')) rmdirSync(dirname(file))
    } catch (error) {
      if (!hasErrno(error, 'ENOTEMPTY', 'ENOTDIR')) throw error
    }
  }

  move(workspace: string, name: string, before?: string): void {
    const order = moveBefore(this.#names(workspace), name, before)
    writeText(workspace, this.#orderPath, `${order.join('\n')}\n`, readText(workspace, this.#orderPath))
  }

  #unchanged(workspace: string, { name, revision }: ItemRef): TextFile {
    const file = readText(workspace, this.pathOf(name))
    if (file?.revision !== revision) throw changedMeanwhile(this.pathOf(name))
    return file
  }

  #names(workspace: string): string[] {
    const { folder, suffix } = this.#layout
    const extension = suffix.startsWith('/') ? '' : suffix
    const names = entriesOf(locate(workspace, folder))
      .filter((entry) => (extension ? entry.name.endsWith(extension) : !entry.isFile()))
      .map(({ name }) => name.slice(0, name.length - extension.length))
      .filter((name) => /^[^.]/.test(name))
    const order = readText(workspace, this.#orderPath)?.text.split('\n') ?? []
    const present = new Set(names)
    return [...new Set([...order.filter((name) => present.has(name)), ...names.sort(byName)])]
  }
}

function entriesOf(folder: string) {
  try {
    return readdirSync(folder, { withFileTypes: true })
  } catch (error) {
    if (hasErrno(error, 'ENOENT')) return []
    throw error
  }
}
