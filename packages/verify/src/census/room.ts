import type { Inside } from '../room/index.ts'

/** The part of a room that a census needs. */
export type CensusRoom = Pick<Inside, 'cwd' | 'scratch' | 'env' | 'locate' | 'remove' | 'mask'>
