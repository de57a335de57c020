const MB = 1024 * 1024

/** Kept apart from their schema, so that `longloop status` loads no validator. */
export const TREE_DEFAULTS = {
  keptFileBytes: 20 * MB,
  ignoredFolderBytes: 1024 * MB,
  ignoredFolderFiles: 50_000,
  patchChars: MB / 2,
}

export type TreeLimits = typeof TREE_DEFAULTS
