import { posix } from 'node:path'
import type { Digest } from 'longloop/schema'
import type { Layout } from './paths.ts'
import type { Tree, TreeFile } from './tree/index.ts'

/** One snapshot, listed, for the work that reads across all of it. */
export interface Project {
  snapshot: Digest
  layout: Layout
  files: Map<string, TreeFile>
  /** The last part of each path. */
  fileNames: Set<string>
  read: (path: string) => Promise<string | undefined>
}

export async function readText(tree: Tree, snapshot: Digest, path: string): Promise<string | undefined> {
  return (await tree.read(snapshot, path))?.toString()
}

export async function openProject(tree: Tree, snapshot: Digest, layout: Layout): Promise<Project> {
  const files = new Map((await tree.files(snapshot)).map((file) => [file.path, file]))
  const fileNames = new Set([...files.keys()].map((path) => posix.basename(path)))
  return { snapshot, layout, files, fileNames, read: (path) => readText(tree, snapshot, path) }
}
