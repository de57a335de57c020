import { isAbsolute, relative, sep } from 'node:path'

/** Whether `path` is `folder` or lies under it. Links are not followed. */
export function isWithin(folder: string, path: string): boolean {
  const route = relative(folder, path)
  return route !== '..' && !route.startsWith(`..${sep}`) && !isAbsolute(route)
}
