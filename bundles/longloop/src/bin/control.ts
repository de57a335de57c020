import { createControl } from '@longloop/driver'
import { verifierFor } from '@longloop/verify'
import type { Store } from 'longloop/store'

export const controlWithoutHost = (store: Store) => createControl({ store, openVerifier: verifierFor() })
