export { RoomConfig, TreeConfig } from './config.ts'
export { probeBubblewrap } from './bubblewrap.ts'
export { openRoom } from './room.ts'
export type * from './types.ts'
