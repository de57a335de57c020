import { basename } from 'node:path'
import { type FSWatcher, watch } from 'chokidar'

const UNWATCHED = new Set(['.git', 'node_modules'])

/**
 * Hints that something in a workspace has changed. It watches folders and not files, and only so many, so it
 * stays cheap in any project. It can miss an edit: whoever relies on it must also look now and then.
 */
export class Lookout {
  /** Goes up with every hint. */
  hints = 0
  /** Every folder is being watched. */
  complete = true
  readonly #watcher: FSWatcher

  constructor(workspace: string, maxFolders: number) {
    const folders = new Set<string>()
    const admit = (folder: string) => {
      if (folders.has(folder) || folders.size < maxFolders) return Boolean(folders.add(folder))
      return (this.complete = false)
    }
    const hint = () => this.hints++
    this.#watcher = watch(workspace, {
      ignoreInitial: true,
      followSymlinks: false,
      ignored: (path, stats) => {
        if (path !== workspace && UNWATCHED.has(basename(path))) return true
        return stats !== undefined && !(stats.isDirectory() && admit(path))
      },
    })
      // A watched folder reports its files' changes as raw events.
      .on('raw', hint)
      .on('addDir', hint)
      .on('ready', hint)
      .on('error', () => (this.complete = false))
  }

  close = (): Promise<void> => this.#watcher.close()
}
