import { constants, open } from 'node:fs/promises'
import type { Readable } from 'node:stream'
import { text } from 'node:stream/consumers'
import type { CensusRoom } from './room.ts'

const MAX_REPORT_BYTES = 500 * 1024 * 1024

/** Opens a file that a check wrote, which may as well be a pipe, a device or a link to something of ours. */
export async function streamFile(path: string, maxBytes = MAX_REPORT_BYTES): Promise<Readable> {
  const file = await open(path, constants.O_RDONLY | constants.O_NONBLOCK | constants.O_NOFOLLOW)
  const stats = await file.stat()
  if (stats.isFile() && stats.size <= maxBytes) return file.createReadStream()
  await file.close()
  throw new Error(stats.isFile() ? `it is larger than ${maxBytes} bytes` : 'it is not a file')
}

export async function* streamText(path: string): AsyncGenerator<string> {
  const decoder = new TextDecoder()
  for await (const chunk of await streamFile(path)) yield decoder.decode(chunk as Buffer, { stream: true })
}

/** The text of a small file in a room, or nothing if it cannot be read. */
export async function readRoomText(room: CensusRoom, path: string): Promise<string> {
  const found = await room.locate(path)
  return found ? text(streamText(found)).catch(() => '') : ''
}
