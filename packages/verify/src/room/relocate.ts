import { dirname, isAbsolute, join, relative, resolve, sep } from 'node:path'
import { isWithin } from 'longloop/paths'
import type { Command } from 'longloop/schema'
import { CHECK_SHELL } from '../shell/index.ts'
import { realPath } from '../tree/disk.ts'

export const escapeRegExp = (text: string) => text.replaceAll(/[\\^$.*+?()[\]{}|]/g, '\\$&')

/** Turns what points at the live project into what points at its copy. */
export class Relocation {
  readonly root: string
  /** Where commands see the copy: under bubblewrap, that is `root` itself. */
  readonly seenAt: string
  readonly #mention: RegExp

  constructor(root: string, seenAt: string) {
    this.root = root
    this.seenAt = seenAt
    // Windows takes either slash, and either case.
    const [written, flags] =
      sep === '/' ? [escapeRegExp(root), 'gu'] : [root.split(sep).map(escapeRegExp).join('[\\\\/]'), 'giu']
    this.#mention = new RegExp(`(?<![\\w.~@-])${written}(?![\\p{L}\\p{N}_.@+-])`, flags)
  }

  get moves(): boolean {
    return this.root !== this.seenAt
  }

  /** Where `path` lies in the live project, even if it gets there through a link. */
  #inProject(path: string): string | undefined {
    return [path, realPath(path)].find((each) => each !== undefined && isWithin(this.root, each))
  }

  path(path: string): string {
    const live = isAbsolute(path) ? this.#inProject(path) : undefined
    return live === undefined ? path : join(this.seenAt, relative(this.root, live))
  }

  text(text: string): string {
    const moved = text.replace(this.#mention, () => this.seenAt)
    // The kernel ends an interpreter's path at the first space.
    return moved.startsWith(`#!${this.seenAt}`) && this.seenAt.includes(' ')
      ? moved.replace(/^#!(.*)/, '#!/usr/bin/env -S "$1"')
      : moved
  }

  /** A check may name the workspace by its full path. */
  command(command: Command, shell = CHECK_SHELL): Command {
    if (!this.moves) return command
    const move = (text: string, to = this.seenAt) => text.replace(this.#mention, () => to)
    if (typeof command === 'string')
      return command.replace(shell.stretch, (stretch) => move(stretch, shell.escape(this.seenAt, stretch)))
    const [program, ...words] = command
    return [move(program), ...words.map((word) => move(word))]
  }

  /**
   * The target for the copy of the link at `path`: relative, or absolute if it leads outside the project.
   * A `..` after a name is resolved here, since that name could be another link.
   */
  link(path: string, target: string): string {
    const folder = dirname(join(this.root, path))
    const end = resolve(folder, target)
    const live = this.#inProject(end)
    if (live === undefined) return end
    const direct = relative(folder, live) || '.'
    return target.replace(/^\.\/|\/$/g, '') === direct ? target : direct
  }
}
